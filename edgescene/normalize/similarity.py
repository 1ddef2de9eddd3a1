"""Telling cheaply whether a frame shows anything that another did not."""

import dataclasses

import numpy as np

from edgescene.core.arrays import PlanarRgb
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.normalize import _resample
from edgescene.normalize.resample import is_blank, resample

_SIZE = 16  # so small that sensor noise averages out
_NOISE_FLOOR = 4  # levels, so that a blank picture is like any other of its colour
_NEW_VIEW = 0.15


def thumbnail(frame: Frame) -> PlanarRgb:
    """From some of the rows only, which is enough at this size."""
    if (step := frame.height // (8 * _SIZE)) > 1:
        frame = dataclasses.replace(
            frame, planes=tuple(each[step // 2 :: step] for each in frame.planes)
        )
    return resample(frame, full_frame_view(frame), np.empty((3, _SIZE, _SIZE), np.float32))


def shows_nothing(frame: Frame, small: PlanarRgb) -> bool:
    """Gravel is blank in a thumbnail too, so one that is gets a closer look."""
    return is_blank(small) and is_blank(
        resample(frame, full_frame_view(frame), np.empty((3, 160, 160), np.float32))
    )


def difference(first: PlanarRgb, others: PlanarRgb) -> float:
    """The mean gap to the most alike of `others`, as a share of the first one's contrast."""
    gap = _resample.nearest_gap(first.reshape(-1), others.reshape(-1, first.size))
    return gap / (_resample.contrast(first) + _NOISE_FLOOR)


class Deduplicator:
    """Admits only frames that are unlike each one admitted so far."""

    def __init__(self) -> None:
        self._thumbnails = np.empty((0, 3, _SIZE, _SIZE), np.float32)

    def admits(self, small: PlanarRgb) -> bool:
        if difference(small, self._thumbnails) < _NEW_VIEW:
            return False
        self._thumbnails = np.concatenate([self._thumbnails, small[None]])
        return True
