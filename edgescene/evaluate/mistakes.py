"""The pictures that `classify` would get wrong, grouped by what is taken for what."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from edgescene.core.arrays import Indices
from edgescene.export.data.extraction import Example
from edgescene.export.svm.validation import Answers
from edgescene.model.prediction import UNKNOWN
from edgescene.sources.discovery import is_still


class Mistake(NamedTuple):
    """One wrong answer, which may be `unknown`. `confidence` is that of the `best_label`."""

    example: Example
    label: str
    answer: str
    best_label: str
    confidence: float

    @property
    def time(self) -> float | None:
        """When it is shown, if it is a frame of a video."""
        is_picture = not self.example.time and is_still(self.example.source.path)
        return None if is_picture else round(self.example.time, 3)

    def record(self) -> dict[str, Any]:
        """Return it as `evaluate --format json` prints it."""
        fields = self._asdict()
        return {"source": str(fields.pop("example").source.path), "time": self.time, **fields}


class Confusion(NamedTuple):
    """The mistakes in which a label, which has so many `pictures`, got one answer."""

    label: str
    answer: str
    pictures: int
    mistakes: list[Mistake]  # the most confident first

    def record(self) -> dict[str, Any]:
        """Return it as `evaluate --format json` prints it."""
        return self._asdict() | {"mistakes": len(self.mistakes)}


def confusions_of(answers: Answers, classes: Indices, labels: Sequence[str]) -> list[Confusion]:
    """Return all the mistakes, with the pair of label and answer that has the most first."""
    best, confidence = answers.probabilities.argmax(axis=1), answers.probabilities.max(axis=1)
    wrong = np.flatnonzero(~answers.match(classes))
    pairs: defaultdict[tuple[int, str], list[Mistake]] = defaultdict(list)
    for at in wrong[np.argsort(-confidence[wrong], kind="stable")]:
        label, best_label = labels[classes[at]], labels[best[at]]
        answer = UNKNOWN if answers.unknown[at] else best_label
        mistake = Mistake(
            answers.examples[at], label, answer, best_label, round(float(confidence[at]), 4)
        )
        pairs[classes[at], answer].append(mistake)
    counts = np.bincount(classes)
    found = [
        Confusion(labels[at], answer, int(counts[at]), each) for (at, answer), each in pairs.items()
    ]
    return sorted(found, key=lambda confusion: (-len(confusion.mistakes), confusion.pictures))
