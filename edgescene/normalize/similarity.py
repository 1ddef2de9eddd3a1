"""Comparing frames by their thumbnails, to find blank, unchanged and duplicate ones."""

import dataclasses
from typing import Literal

import numpy as np

from edgescene.core.arrays import PlanarRgb
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.normalize import _resample
from edgescene.normalize.resample import is_blank, resample

_SIZE = 16  # so small that sensor noise averages out
# Both set by eye.
_NOISE_FLOOR = 4  # levels added to the contrast, so that blank frames of one colour are alike
_MIN_DIFFERENCE = 0.15  # between frames that are not duplicates


def thumbnail(frame: Frame) -> PlanarRgb:
    """Shrink a frame to (3, 16, 16). Only some rows are read, which is enough at this size."""
    if (step := frame.height // (8 * _SIZE)) > 1:
        planes = tuple(plane[step // 2 :: step] for plane in frame.planes)
        frame = dataclasses.replace(frame, planes=planes)
    return resample(frame, full_frame_view(frame), np.empty((3, _SIZE, _SIZE), np.float32))


def is_blank_frame(frame: Frame, small: PlanarRgb) -> bool:
    """Say whether a frame, whose thumbnail is `small`, is one flat colour."""
    # Gravel is flat in a thumbnail too, so a flat one is checked at a higher resolution.
    return is_blank(small) and is_blank(
        resample(frame, full_frame_view(frame), np.empty((3, 160, 160), np.float32))
    )


def difference(first: PlanarRgb, others: PlanarRgb) -> float:
    """Return the mean absolute difference from the nearest of `others`, over `first`'s contrast."""
    gap = _resample.nearest_gap(first.reshape(-1), others.reshape(-1, first.size))
    return gap / (_resample.contrast(first) + _NOISE_FLOOR)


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
        if difference(small, self._thumbnails) < _MIN_DIFFERENCE:
            return "duplicate"
        self._thumbnails = np.concatenate([self._thumbnails, small[None]])
        return "new"
