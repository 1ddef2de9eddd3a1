"""The figures in docs/model.md, measured on a model file with default settings.

python -m export.builtin.assess DATA MORE [MODEL [tune]]
"""

import dataclasses
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from edgescene import Mount, load
from edgescene.core.frame import Frame
from edgescene.device.loop import watch
from edgescene.evaluate.metrics import calibration_error
from edgescene.model.model import Model
from edgescene.model.prediction import UNKNOWN, Prediction
from edgescene.timeline.roll import seems_upside_down
from export.builtin import cameras
from export.builtin.labels import Labels
from export.builtin.photographs import Part, no_places, photographs


def assess(path: Path | None, data: Path, more: Path, part: Part = "test") -> None:
    model = load(path)
    _photographs(model, Labels(data), photographs(data, more, part))
    for kind, items in no_places(data, more, part).items():
        _show(
            f"unknown: {kind}", [model.classify(each.pixels()).label == UNKNOWN for each in items]
        )
    _cameras(model, cameras.scenes(data, more, part))


def best_of(prediction: Prediction, allowed: Iterable[str]) -> str:
    """Return the most probable of those labels."""
    return next(label for label, _ in prediction.top(len(prediction.labels)) if label in allowed)


def _photographs(model: Model, labels: Labels, files: list[Path]) -> None:
    said, everyday = {file: model.classify(file) for file in files}, {*labels.everyday.values()}
    for name, folder in (("Places365", "places"), ("MiniPlaces", "miniplaces"), ("both", "")):
        chosen = [file for file in files if folder in ("", file.parent.parent.name)]
        truth = labels.everyday_labelled(chosen).items()
        _show(f"top-1 of 39, {name}", [best_of(said[f], everyday) == label for f, label in truth])

    known = {f: label for f, label in labels.labelled(files).items() if label in model.labels}
    answers = [(said[file], label) for file, label in known.items()]
    hits = np.array([answer.top(1)[0].label == label for answer, label in answers])
    _show(f"top-1 of all {len(model.labels)}", hits)
    _show("as reported", [answer.label == label for answer, label in answers])
    _show("called unknown", [answer.label == UNKNOWN for answer, _ in answers])
    _show("top-5", [label in dict(answer.top(5)) for answer, label in answers])
    settings = model.manifest.settings
    _show("setting", [settings[each.top(1)[0].label] == settings[label] for each, label in answers])
    greys = {file: model.classify(Image.open(file).convert("L")) for file in list(known)[::3]}
    _show("top-1 in grey", [each.top(1)[0].label == known[file] for file, each in greys.items()])
    _show("seems upside down", [seems_upside_down(each.up()) for each in said.values()])
    classes = np.array([model.labels.index(label) for _, label in answers])
    error = calibration_error(classes, np.array([each.probabilities for each, _ in answers]))
    print(f"calibration error {error:.3f}")
    truths = np.array([*known.values()])
    print(", ".join(f"{each} {hits[truths == each].mean():.0%}" for each in np.unique(truths)))


def _cameras(model: Model, scenes: list[cameras.Scene]) -> None:
    """Each scene counts the same, however many frames it has."""
    rows: dict[str, list[np.ndarray]] = {}
    for scene in scenes:
        frames = list(scene.frames())
        said = [model.classify(frame) for frame in frames]
        found = {"each frame": scene.shares(each.label for each in said)}
        if scene.is_clip:
            segments = list(model.timeline(scene.files[0], video_fps=scene.raw_fps))
            lengths = [each.end - each.start for each in segments]
            found["clips, timeline"] = scene.shares((each.label for each in segments), lengths)
        for name, mount in (("live", Mount()), ("live, upside down", Mount(rotate=180))):
            found[name] = scene.shares(_live(model, [mount.apply(frame) for frame in frames]))
        flipped = np.mean([seems_upside_down(each.up()) for each in said])
        labels, counts = np.unique([each.label for each in said], return_counts=True)
        common = ", ".join(f"{labels[at]} {counts[at]}" for at in np.argsort(-counts)[:3])
        print(f"{scene.name:28}{found['each frame'][0]:5.0%} right,{flipped:5.0%} at 180: {common}")
        for name, shares in found.items():
            rows.setdefault(name, []).append(shares)
    for name, each in rows.items():
        right, unknown, wrong = np.mean(each, axis=0)
        print(f"{name:20}right {right:.1%}, needless unknown {unknown:.1%}, wrong {wrong:.1%}")


def _live(model: Model, frames: list[Frame]) -> list[str]:
    step = 1 / cameras.CLIP_FPS
    feed = (dataclasses.replace(frame, time=at * step) for at, frame in enumerate(frames))
    return [str(reading.label) for reading in watch(model, feed, every_frame=False)]


def _show(name: str, outcomes: Sequence[bool] | np.ndarray) -> None:
    share, count = np.mean(outcomes), len(outcomes)
    print(f"{name:42}{share:6.1%} ± {np.sqrt(share * (1 - share) / count):.1%} of {count}")


if __name__ == "__main__":
    data, more, *file = map(Path, sys.argv[1:4])
    assess(file[0] if file else None, data, more, "tune" if sys.argv[4:] == ["tune"] else "test")
