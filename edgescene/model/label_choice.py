"""`--labels` and `--min-confidence`: which answers a model may give."""

import csv
import dataclasses
import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features
from edgescene.errors import SettingsError
from edgescene.features.session import Session
from edgescene.model.archive import Archive
from edgescene.model.manifest import is_reserved
from edgescene.model.prediction import UNKNOWN
from edgescene.model.vocabulary import close_names, name_key


def listed_labels(labels: str | Iterable[str]) -> tuple[str, ...]:
    """Tidy a list of labels, or split a text at its commas.

    >>> listed_labels('beach, parking lot, "hall, upstairs",')
    ('beach', 'parking lot', 'hall, upstairs')
    """
    if isinstance(labels, str):
        rows = csv.reader(labels.splitlines(), skipinitialspace=True)
        labels = [label for row in rows for label in row]
    labels = [*labels]
    if not all(isinstance(label, str) for label in labels):
        raise TypeError(f"labels must be text, not {labels!r}")
    if not (labels := tuple(label.strip() for label in labels if name_key(label))):
        raise ValueError("the list of labels is empty")
    if any(map(is_reserved, labels)):
        raise ValueError(f"{UNKNOWN!r} is always a possible answer; leave it out of the labels")
    return labels


def distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """Keep the first spelling of each label."""
    by_key: dict[str, str] = {}
    for label in labels:
        by_key.setdefault(name_key(label), label)
    return tuple(by_key.values())


def least_share_of(labels: int) -> float:
    """Return the probability that some of a model's labels need, or else a frame is `unknown`."""
    return min(0.5, 1 / math.sqrt(labels or 1))  # among many, the right one's is often small


@dataclass(frozen=True)
class LabelChoice:
    """The labels to choose among, if not all, and the confidence that an answer needs."""

    labels: tuple[str, ...] | None = None
    min_confidence: float = 0.0

    @classmethod
    def of(cls, labels: str | Iterable[str] | None, min_confidence: float | None) -> Self:
        """Check what a user gave, and raise `ValueError` or `TypeError` if it is wrong."""
        if not isinstance(least := min_confidence or 0.0, Real):
            raise TypeError(f"min_confidence must be a number, not {min_confidence!r}")
        if not 0 <= float(least) <= 1:
            raise ValueError(f"min_confidence must be from 0 to 1, not {min_confidence}")
        return cls(None if labels is None else listed_labels(labels), float(least))


ALL_LABELS = LabelChoice()


class Classifier:
    """A model's last step, from features to probabilities over the chosen labels.

    Attributes:
        manifest: the model's, with those labels.
        width: of the features that it takes.
    """

    def __init__(self, archive: Archive, labels: Sequence[str] | None) -> None:
        manifest, vocabulary, graph = archive.manifest, archive.vocabulary, archive.svm
        known, self._columns = {name: manifest.settings.get(name) for name in manifest.labels}, None
        self._least_share = least_share_of(len(known))
        if labels is not None:
            labels = distinct(vocabulary.names.expanded(labels) if vocabulary else labels)
            # Its own labels have been trained for, and so are more often right than their names.
            if vocabulary and {*map(name_key, labels)} - {*map(name_key, known)}:
                known, graph = vocabulary.names.settings, vocabulary.graph
                self._least_share = vocabulary.names.least_odds(labels)
                manifest = dataclasses.replace(manifest, classifier="by name")
            columns = _columns(labels, [*known], by_name=vocabulary is not None)
            self._columns, sides = np.array(columns), [*known.values()]
            settings = {
                n: side for n, at in zip(labels, columns, strict=True) if (side := sides[at])
            }
            manifest = dataclasses.replace(
                manifest, labels=labels, settings=settings, setting_votes=1, accuracy=None
            )
        self.manifest, self._session = manifest, Session(graph)
        self.width = math.prod(self._session.input_shape)
        if [*self._session.output_shapes.values()] != [(len(known),), (1,)]:
            raise ValueError("its manifest and SVM do not fit together")

    def __call__(self, features: Features) -> tuple[NDArray[np.float32], float]:
        """Return the probabilities, and a novelty score: above 0.5, none of them is right."""
        outputs = self._session(features)
        probabilities, novelty_score = outputs[0][0], outputs[1].item()
        if self._columns is None:
            return probabilities, novelty_score
        listed = probabilities[self._columns] + np.float32(1e-30)
        share = float(listed.sum())
        novelty_score = max(novelty_score, self._least_share / (self._least_share + share))
        return listed / np.float32(share), novelty_score


def _columns(labels: Sequence[str], known: list[str], by_name: bool) -> list[int]:
    columns = {name_key(name): at for at, name in enumerate(known)}
    if missing := [label for label in labels if name_key(label) not in columns]:
        raise SettingsError(_no_such_label(missing[0], labels, known, by_name))
    return [known.index(label) if label in known else columns[name_key(label)] for label in labels]


def _no_such_label(label: str, labels: Sequence[str], known: list[str], by_name: bool) -> str:
    nearest = ", ".join(map(repr, close_names(label, known)))
    if not by_name:
        return f"the model has no label {label!r}; the nearest: {nearest}"
    listed = shlex.quote(", ".join(labels if len(labels) <= 20 else [label]))
    return (
        f"{label!r} is not a built-in name; the nearest: {nearest}. To use it as it is, make a"
        f" model with: edgescene export --labels {listed} --output named.edgescene"
    )
