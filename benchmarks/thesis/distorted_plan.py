"""Which distortion comes closest to the thesis's, and which figures are then measured under it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.thesis import published
from edgescene.export.svm.folds import FOLDS

SEVERITIES = (0.2, 0.3, 0.4, 0.5, 0.7, 1.0)
NOISES = (0.02, 0.05, 0.1, 0.2)  # deviations, of full scale
# Classic, since the built-in network is not the thesis's, and quick to compute.
SEARCHED = ("lbp", "gist", "sift-spm", "sift-scspm")
AFFINE, _, NOISE, *_ = published.DISTORTED


class Setting(NamedTuple):
    """What is done to every picture of a data set."""

    dataset: str
    kind: str | None
    severity: float
    noise: float
    normalize: str


class Job(NamedTuple):
    """The features to score under one setting, and on how many folds."""

    setting: Setting
    features: tuple[str, ...]
    folds: int


class Accuracies:
    """The percent right on each fold, kept in a file so that a run can be resumed."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def of(self, setting: Setting, features: str) -> list[float]:
        """Return the latest figures, or none if they have not been measured."""
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        found = {(Setting(*key), name): folds for key, name, folds in map(json.loads, lines)}
        return found.get((setting, features), [])

    def add(self, setting: Setting, features: str, folds: list[float]) -> None:
        """Append one line."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a") as file:
            file.write(json.dumps([setting, features, folds]) + "\n")

    def distance(self, setting: Setting, table: tuple) -> float:
        """Return the mean distance of the first fold from a table's published `none` column."""
        theirs = published.DISTORTED[table]
        return float(np.mean([abs(self.of(setting, n)[0] - theirs[n][0]) for n in SEARCHED]))


def by_severity() -> list[Setting]:
    """Return the settings among which the severity is chosen."""
    return [Setting("scene15", "affine", severity, 0, "none") for severity in SEVERITIES]


def by_noise(accuracies: Accuracies) -> list[Setting]:
    """Return the settings among which the noise is chosen, once the severity has been."""
    closest = min(by_severity(), key=lambda each: accuracies.distance(each, AFFINE))
    return [closest._replace(kind="noise", noise=noise) for noise in NOISES]


def chosen(accuracies: Accuracies, table: tuple, normalize: str) -> Setting:
    """Return the setting that stands in for that of one of the thesis's tables."""
    _, dataset, kind, _ = table
    closest = min(by_noise(accuracies), key=lambda each: accuracies.distance(each, NOISE))
    return Setting(dataset, kind, closest.severity, closest.noise * (kind == "noise"), normalize)


def stages(accuracies: Accuracies) -> Iterator[list[Job]]:
    """Yield each stage's jobs, which depend on the results of the stage before."""
    yield [Job(setting, SEARCHED, 1) for setting in by_severity()]
    yield [Job(setting, SEARCHED, 1) for setting in by_noise(accuracies)]
    yield [
        Job(chosen(accuracies, table, normalize), tuple(features), FOLDS)
        for table, features in published.DISTORTED.items()
        if table[2]
        for normalize in (table[3], "auto")
    ]
