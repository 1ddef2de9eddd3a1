"""Skipping the network for frames that show nothing new."""

import math

from edgescene.core.arrays import PlanarRgb
from edgescene.core.frame import Frame
from edgescene.normalize.similarity import Difference, difference, thumbnail

# Set by eye: the differences are above sensor noise in a thumbnail, and below a small movement.
MAX_SKIP = 5.0  # seconds
_MAX_MEAN, _MAX_PEAK = 0.03, 0.2  # of the picture's contrast
# Unrelated pictures differ by about 1. Most frames of a drive stay below this for half a second.
_SAME_VIEW = 0.5


def has_moved(change: Difference) -> bool:
    """Say whether two thumbnails differ by more than noise."""
    return not (change.mean <= _MAX_MEAN and change.peak <= _MAX_PEAK)


class MotionGate:
    """Lets a frame pass only if it has changed, or if the last to pass is some seconds old.

    Frames are compared with that one, so slow changes add up and are noticed.
    """

    def __init__(self) -> None:
        self._since = -math.inf
        self._last: PlanarRgb | None = None

    def passes(self, frame: Frame, may_skip: bool = True, hold: float = 0) -> bool:
        """Say whether a frame, with its mount applied, is to be classified.

        For `hold` seconds after the last to pass, motion is not enough: it takes another view.
        """
        small, age = thumbnail(frame), frame.time - self._since
        if may_skip and 0 <= age < MAX_SKIP and self._last is not None:
            change = difference(small, self._last)
            if not has_moved(change) or (age < hold and change.mean < _SAME_VIEW):
                return False
        self._last, self._since = small, frame.time
        return True
