"""The figures in docs/model.md, measured on the written file."""

from pathlib import Path

import numpy as np

from edgescene.evaluate.distortions import distortion
from edgescene.evaluate.measures import calibration_error
from edgescene.export.examples import Change
from edgescene.export.material import describer_like
from edgescene.model.archive import read_archive
from edgescene.model.model import Model
from edgescene.model.prediction import UNKNOWN, Prediction
from export.builtin import places
from export.builtin.classifier import GREY, described
from export.builtin.everyday import EverydayScenes


def assess(path: Path, scenes: EverydayScenes, jobs: int, part: places.Part = "test") -> None:
    archive, test = read_archive(path), scenes.from_places(part)
    model, labels = Model(archive, int8=False), archive.manifest.labels

    def answers(
        pictures: dict[Path, str], change: Change | None = None, model: Model = model
    ) -> list[Prediction]:
        examples = described(describer_like(model, archive)._replace(change=change), pictures, jobs)
        return [model.judge(each.sight()) for each in examples]

    def hits(said: list[Prediction], pictures: dict[Path, str] = test, best: int = 1) -> np.ndarray:
        pairs = zip(said, pictures.values(), strict=True)
        return np.array([label in dict(answer.top(best)) for answer, label in pairs])

    def unknown(said: list[Prediction]) -> float:
        return float(np.mean([answer.label == UNKNOWN for answer in said]))

    plain, truth = answers(test), np.array(list(test.values()))
    classes = np.array([labels.index(label) for label in truth])
    untaught = {file: "" for file in places.pictures(scenes.data, part) if file not in test}
    # The rest of scene15 is scene8 in grey, and the SVM has seen some of those pictures.
    outdoor = set(scenes.from_scenes("scene8").values())
    other = {f: label for f, label in scenes.from_scenes("scene15").items() if label not in outdoor}
    settings = [scenes.settings[answer.top(1)[0].label] for answer in plain]
    figures = {
        f"top-1 on {len(test)} pictures": hits(plain).mean(),
        "in int8": hits(answers(test, model=Model(archive, int8=True))).mean(),
        "with --normalize none": hits(
            answers(test, model=Model(archive, 1, "none", int8=False))
        ).mean(),
        "top-5": hits(plain, best=5).mean(),
        "mean over labels": np.mean([hits(plain)[truth == label].mean() for label in set(truth)]),
        "indoor or outdoor": np.mean(
            settings == np.array([scenes.settings[each] for each in truth])
        ),
        "calibration error": calibration_error(
            classes, np.array([each.probabilities for each in plain])
        ),
        "called unknown": unknown(plain),
        f"{len(untaught)} untaught, called unknown": unknown(answers(untaught)),
        "in grey": hits(answers(test, GREY)).mean(),
        **{kind: hits(answers(test, distortion(kind))).mean() for kind in ("affine", "projective")},
        f"{len(other)} scene15 pictures": hits(answers(other), other).mean(),
    }
    for name, value in figures.items():
        print(f"{name:32}{value:6.1%}")
    for label in sorted(set(truth)):
        print(f"{label:32}{hits(plain)[truth == label].mean():6.0%} of {np.sum(truth == label)}")
