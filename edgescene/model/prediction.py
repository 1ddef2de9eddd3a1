"""What a model answers."""

import cmath
import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Matrix

Setting = Literal["indoor", "outdoor"]
UNKNOWN = "unknown"


class Guess(NamedTuple):
    """A label and its probability."""

    label: str
    confidence: float


@dataclass(frozen=True)
class Prediction:
    """The scene in one picture.

    Attributes:
        label: the most probable label, or `unknown` if the model sees no scene that it knows.
        confidence: the calibrated probability that `label` is right.
        setting: `indoor` or `outdoor`, if the model states one for the label.
        labels: the labels that the model knows.
        probabilities: one for each of `labels`, supposing that one of them is right.
        roll: degrees by which the scene appears turned clockwise, from -180 to 180; None if it is
            blank, or the model is for a fixed camera.
        roll_confidence: about the probability that `roll` is right to within 25 degrees.
        views: what the network saw, each a 3x3 matrix from the unit square to the stored frame.
    """

    label: str
    confidence: float
    setting: Setting | None
    labels: tuple[str, ...] = field(repr=False)
    probabilities: NDArray[np.float32] = field(repr=False, compare=False)
    roll: float | None = None
    roll_confidence: float = 0.0
    views: Matrix = field(default_factory=lambda: np.empty((0, 3, 3)), repr=False, compare=False)

    def top(self, count: int = 5) -> list[Guess]:
        """Return the most probable known labels, best first."""
        if count < 0:
            raise ValueError(f"count must be 0 or more, not {count}")
        best = np.argsort(-self.probabilities, kind="stable")[:count]
        return [Guess(self.labels[index], float(self.probabilities[index])) for index in best]

    def up(self) -> complex:
        """Return the roll as a vector as long as its confidence, so that it can be averaged."""
        return cmath.rect(self.roll_confidence, math.radians(self.roll or 0))

    def scores(self) -> NDArray[np.float32]:
        """Return a probability for each of `labels` and last for `unknown`, to smooth over time."""
        scores = np.zeros(len(self.labels) + 1, np.float32)
        scores[:-1] = self.probabilities
        if self.label == UNKNOWN:
            scores *= 1 - self.confidence
            scores[-1] = self.confidence
        return scores


@dataclass(frozen=True)
class Segment:
    """One scene in a video, from `start` to `end` in seconds since the first frame.

    `confidence` is the label's mean probability over that time, and `roll` the mean roll.
    `complete` is false for every segment of a video that is damaged or cut short.
    """

    start: float
    end: float
    label: str
    confidence: float
    setting: Setting | None
    complete: bool = True
    roll: float | None = None
    fps: float | None = None  # of the video
