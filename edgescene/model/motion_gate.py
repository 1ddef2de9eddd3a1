"""Skipping the network for frames in which nothing has moved."""

import math
from typing import TYPE_CHECKING

from edgescene.core.arrays import PlanarRgb
from edgescene.core.frame import Frame
from edgescene.model.prediction import Prediction
from edgescene.normalize.similarity import difference, thumbnail

if TYPE_CHECKING:
    from edgescene.model.model import Model

# Set by eye: the differences are above sensor noise in a thumbnail, and below a small movement.
_MAX_SKIP = 5.0  # seconds
_MAX_MEAN, _MAX_PEAK = 0.03, 0.2  # of the picture's contrast


class MotionGate:
    """Classifies a frame only if it has changed, or if the last prediction is some seconds old.

    Frames are compared with the last one classified, so slow changes add up and are noticed.
    """

    def __init__(self, model: "Model") -> None:
        self._model, self._since = model, -math.inf
        self._last: tuple[PlanarRgb, Prediction] | None = None

    def classify(self, frame: Frame, roll: float | None, may_skip: bool = True) -> Prediction:
        """Return a new prediction, or the last one again if nothing has changed."""
        small = thumbnail(self._model.mount.apply(frame))
        if may_skip and self._last and 0 <= frame.time - self._since < _MAX_SKIP:
            mean, peak = difference(small, self._last[0])
            if mean[0] <= _MAX_MEAN and peak[0] <= _MAX_PEAK:
                return self._last[1]
        self._last, self._since = (small, self._model.classify(frame, roll=roll)), frame.time
        return self._last[1]
