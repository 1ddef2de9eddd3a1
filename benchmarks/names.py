"""Labels by name alone, with the built-in network."""

import tempfile
from pathlib import Path

import numpy as np

import edgescene
from benchmarks.occasions import taught_from
from edgescene.evaluate.metrics import calibration_error
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model
from edgescene.model.prediction import UNKNOWN
from edgescene.model.vocabulary import name_key
from edgescene.sources.images.reader import read_image
from export.builtin import corpus
from export.builtin.photographs import photographs

_LISTS, _LISTED = 40, 5


def by_name(data: Path, more: Path, part: str = "test") -> None:
    """Print the accuracy on 15-scene and MiniPlaces, and how well `unknown` and `builtin` work."""
    builtin = edgescene.load()
    mini = [file for file in photographs(data, more, part) if file.is_relative_to(more)]
    scenes = sorted(data.glob("scene15/*/*" if part == "test" else "scene8/*/*"))
    features = {file: builtin.observer.extract(read_image(file)) for file in (*mini, *scenes)}

    def answers(model: Model, files: list[Path]) -> list[edgescene.Prediction]:
        return [model.classify_features(features[file]) for file in files]

    def labels(model: Model, files: list[Path]) -> np.ndarray:
        return np.array([each.label for each in answers(model, files)])

    with tempfile.TemporaryDirectory() as scratch:

        def exported(names: list[str]) -> Model:
            edgescene.teach(edgescene.Recipe(output=Path(scratch, "model"), labels=names))
            return edgescene.load(Path(scratch, "model"))

        print(f"\n{'By name':44}top-1  top-5  as reported  calibration error")
        for title, files in ("scenes", scenes), ("MiniPlaces", mini):
            said = answers(exported(sorted({file.parent.name for file in files})), files)
            _print(title, said, files)
        unseen = [
            at for at, file in enumerate(mini) if file.parent.name in corpus.unseen_categories()
        ]
        _print(
            "of those, never trained on", [said[at] for at in unseen], [mini[at] for at in unseen]
        )

        shipped = {*map(name_key, read_archive(BUILTIN).vocabulary.names.settings)}
        truth, random = np.array([file.parent.name for file in mini]), np.random.default_rng(0)
        names, shares = (
            [name for name in np.unique(truth).tolist() if name_key(name) in shipped],
            [],
        )
        for _ in range(_LISTS):
            listed = random.choice(names, _LISTED, replace=False).tolist()
            said, inside = labels(edgescene.load(labels=listed), mini), np.isin(truth, listed)
            lost, refused = (np.mean(said[each] == UNKNOWN) for each in (inside, ~inside))
            shares.append([np.mean(said[inside] == truth[inside]), lost, refused])
        print(
            "five names: {:.1%} right, {:.1%} unknown; others {:.1%} unknown".format(
                *np.mean(shares, axis=0)
            )
        )

        added = {"a name": [], "ten photographs": []}
        for name in [name for name in names if name not in builtin.labels][::5]:
            own = [file for file in mini if file.parent.name == name]
            rest = [file for file in mini if file not in own[:10]]
            taught, _ = taught_from(
                dict.fromkeys(own[:10], name), Path(scratch), labels=["builtin"]
            )
            for kind, model in zip(added, (exported(["builtin", name]), taught), strict=True):
                is_given = labels(model, rest) == name
                is_own = np.array([file.parent.name == name for file in rest])
                added[kind].append([is_given[is_own].mean(), is_given[~is_own].mean()])
        for kind, shares in added.items():
            found, taken = np.mean(shares, axis=0)
            print(f"builtin and {kind}: gets {found:.1%} of its own, and {taken:.1%} of the others")


def _print(title: str, said: list[edgescene.Prediction], files: list[Path]) -> None:
    classes = np.array([said[0].labels.index(file.parent.name) for file in files])
    probabilities = np.array([each.probabilities for each in said])
    ranks = (probabilities > probabilities[np.arange(len(classes)), classes, None]).sum(axis=1)
    reported = np.mean(
        [each.label == file.parent.name for each, file in zip(said, files, strict=True)]
    )
    print(
        f"{f'{title} ({len(files)})':42}{np.mean(ranks < 1):7.1%}{np.mean(ranks < 5):7.1%}"
        f"{reported:13.1%}{calibration_error(classes, probabilities):19.3f}"
    )
