"""Comparing frames by their thumbnails, to find blank, unchanged and duplicate ones."""

from typing import Literal, NamedTuple

import numpy as np

from edgescene.core.arrays import PlanarRgb
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view, shape
from edgescene.normalize import _resample
from edgescene.normalize.resample import is_blank, resample

_SIZE = 16  # so small that sensor noise averages out
# All set by eye.
_NOISE_FLOOR = 4  # levels added to the contrast, so that blank frames of one colour are alike
_MIN_DIFFERENCE = 0.15  # over the whole of frames that are not duplicates
# Or in one spot, which also stands out so many times from the mean, as it does not in a pan.
_MIN_SPOT_DIFFERENCE, _STANDS_OUT = 0.25, 12


class Difference(NamedTuple):
    """The mean and the largest absolute difference of two thumbnails, over the first's contrast."""

    mean: float
    peak: float


def thumbnail(frame: Frame) -> PlanarRgb:
    """Shrink a frame to (3, 16, 16). Only some rows are read, which is enough at this size."""
    view = full_frame_view(frame)
    rows = min(*shape(frame, view), frame.height) if frame.is_reshaped else frame.height
    small = np.empty((3, _SIZE, _SIZE), np.float32)
    return resample(frame, view, small, int(rows) // (8 * _SIZE))


def is_blank_frame(frame: Frame, small: PlanarRgb) -> bool:
    """Say whether a frame, whose thumbnail is `small`, is one flat colour."""
    # Gravel is flat in a thumbnail too, so a flat one is checked at a higher resolution.
    return is_blank(small) and is_blank(
        resample(frame, full_frame_view(frame), np.empty((3, 160, 160), np.float32))
    )


def difference(first: PlanarRgb, second: PlanarRgb) -> Difference:
    """Compare two thumbnails."""
    if first.shape != second.shape:
        raise ValueError(f"pictures of shapes {first.shape} and {second.shape} cannot be compared")
    mean, peak = _resample.gaps(first, second)
    contrast = _resample.contrast(first) + _NOISE_FLOOR
    return Difference(mean / contrast, peak / contrast)


def _is_duplicate(mean: float, peak: float) -> bool:
    return mean < _MIN_DIFFERENCE and peak <= max(_MIN_SPOT_DIFFERENCE, _STANDS_OUT * mean)


class Deduplicator:
    """Tells new frames from blank ones and from near-duplicates of earlier ones.

    >>> stripes = Frame.from_rgb(np.tile(np.uint8([0, 255]).repeat(16), (32, 1)))
    >>> black, seen = Frame.from_rgb(np.zeros((32, 32), np.uint8)), Deduplicator()
    >>> [seen.add(frame) for frame in (stripes, black, stripes)]
    ['new', 'blank', 'duplicate']
    """

    def __init__(self) -> None:
        self._thumbnails: list[PlanarRgb] = []

    def add(self, frame: Frame) -> Literal["new", "blank", "duplicate"]:
        """Say what kind a frame is, and remember it if it is new."""
        small = thumbnail(frame)
        if is_blank_frame(frame, small):
            return "blank"
        if any(_is_duplicate(*difference(small, each)) for each in reversed(self._thumbnails)):
            return "duplicate"
        self._thumbnails.append(small)
        return "new"
