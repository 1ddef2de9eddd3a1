"""The figures in docs/model.md, measured through the public API."""

import dataclasses
from pathlib import Path

import numpy as np

import edgescene
from edgescene.normalize.views import rolled
from edgescene.sources.images import read_image
from export.builtin.classifier import in_grey
from export.builtin.everyday import EverydayScenes

_BINS = 10


def assess(path: Path, scenes: EverydayScenes) -> None:
    model, test = edgescene.load(path), scenes.from_places("test")
    frames, truth = [read_image(file) for file in test], np.array(list(test.values()))

    def top1(frames: list[edgescene.Frame], truth: np.ndarray = truth) -> float:
        return float(np.mean(truth == [model.classify(frame).label for frame in frames]))

    def turned(angles: np.ndarray) -> list[edgescene.Frame]:
        pairs = zip(frames, angles, strict=True)
        return [dataclasses.replace(frame, orientation=rolled(angle)) for frame, angle in pairs]

    answers = list(zip(map(model.classify, frames), truth, strict=True))
    hits = np.array([answer.label == label for answer, label in answers])
    confidence = np.array([answer.confidence for answer, _ in answers])
    bins = (confidence * _BINS).astype(int)
    # The rest of scene15 is scene8 in grey, and the SVM has seen some of those pictures.
    outdoor = set(scenes.from_scenes("scene8").values())
    other = {
        file: label for file, label in scenes.from_scenes("scene15").items() if label not in outdoor
    }
    figures = {
        f"top-1 on {len(test)} test pictures": hits.mean(),
        "top-5": np.mean([label in dict(answer.top(5)) for answer, label in answers]),
        "mean over labels": np.mean([hits[truth == label].mean() for label in set(truth)]),
        "indoor or outdoor": np.mean([a.setting == scenes.settings[label] for a, label in answers]),
        "calibration error": np.abs(np.bincount(bins, hits - confidence)).sum() / len(hits),
        "in grey": top1([in_grey(frame) for frame in frames]),
        "central 70%": top1(turned(np.zeros(len(frames)))),
        "central 70%, rolled": top1(
            turned(np.random.default_rng(0).uniform(0, 2 * np.pi, len(frames)))
        ),
        f"{len(other)} scene15 pictures": top1(
            list(map(read_image, other)), np.array([*other.values()])
        ),
    }
    for name, value in figures.items():
        print(f"{name:32}{value:6.1%}")
