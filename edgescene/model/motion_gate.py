"""Skipping the network for frames in which nothing has moved."""

import math

from edgescene.core.arrays import PlanarRgb
from edgescene.core.frame import Frame
from edgescene.normalize.similarity import difference, thumbnail

# Set by eye: the differences are above sensor noise in a thumbnail, and below a small movement.
MAX_SKIP = 5.0  # seconds
_MAX_MEAN, _MAX_PEAK = 0.03, 0.2  # of the picture's contrast


def has_moved(small: PlanarRgb, earlier: PlanarRgb) -> bool:
    """Say whether two thumbnails differ by more than noise."""
    mean, peak = difference(small, earlier)
    return not (mean[0] <= _MAX_MEAN and peak[0] <= _MAX_PEAK)


class MotionGate:
    """Lets a frame pass only if it has changed, or if the last to pass is some seconds old.

    Frames are compared with that one, so slow changes add up and are noticed.
    """

    def __init__(self) -> None:
        self._since = -math.inf
        self._last: PlanarRgb | None = None

    def passes(self, frame: Frame, may_skip: bool = True) -> bool:
        """Say whether a frame, with its mount applied, is to be classified."""
        small, is_recent = thumbnail(frame), 0 <= frame.time - self._since < MAX_SKIP
        if may_skip and is_recent and self._last is not None and not has_moved(small, self._last):
            return False
        self._last, self._since = small, frame.time
        return True
