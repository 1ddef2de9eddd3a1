"""Comparing frames by their thumbnails, to find blank, unchanged and duplicate ones."""

import dataclasses
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    """The mean and the largest absolute difference from each of some thumbnails, over contrast."""

    mean: NDArray[np.floating]
    peak: NDArray[np.floating]


def thumbnail(frame: Frame) -> PlanarRgb:
    """Shrink a frame to (3, 16, 16). Only some rows are read, which is enough at this size."""
    rows = min(shape(frame, full_frame_view(frame))) if frame.is_reshaped else frame.height
    if (step := int(rows) // (8 * _SIZE)) > 1:
        planes = tuple(plane[step // 2 :: step] for plane in frame.planes)
        frame = dataclasses.replace(frame, planes=planes)
    return resample(frame, full_frame_view(frame), np.empty((3, _SIZE, _SIZE), np.float32))


def is_blank_frame(frame: Frame, small: PlanarRgb) -> bool:
    """Say whether a frame, whose thumbnail is `small`, is one flat colour."""
    # Gravel is flat in a thumbnail too, so a flat one is checked at a higher resolution.
    return is_blank(small) and is_blank(
        resample(frame, full_frame_view(frame), np.empty((3, 160, 160), np.float32))
    )


def difference(first: PlanarRgb, others: PlanarRgb) -> Difference:
    """Compare a thumbnail with one or several others."""
    gaps = np.abs(others.reshape(-1, first.size) - first.reshape(-1))
    gaps /= _resample.contrast(first) + _NOISE_FLOOR
    return Difference(gaps.mean(axis=1), gaps.max(axis=1))


class Deduplicator:
    """Tells new frames from blank ones and from near-duplicates of earlier ones.

    >>> stripes = Frame.from_rgb(np.tile(np.uint8([0, 255]).repeat(16), (32, 1)))
    >>> black, seen = Frame.from_rgb(np.zeros((32, 32), np.uint8)), Deduplicator()
    >>> [seen.add(frame) for frame in (stripes, black, stripes)]
    ['new', 'blank', 'duplicate']
    """

    def __init__(self) -> None:
        self._thumbnails = np.empty((0, 3, _SIZE, _SIZE), np.float32)

    def add(self, frame: Frame) -> Literal["new", "blank", "duplicate"]:
        """Say what kind a frame is, and remember it if it is new."""
        small = thumbnail(frame)
        if is_blank_frame(frame, small):
            return "blank"
        mean, peak = difference(small, self._thumbnails)
        has_spot = peak > np.maximum(_MIN_SPOT_DIFFERENCE, _STANDS_OUT * mean)
        if ((mean < _MIN_DIFFERENCE) & ~has_spot).any():
            return "duplicate"
        self._thumbnails = np.concatenate([self._thumbnails, small[None]])
        return "new"
