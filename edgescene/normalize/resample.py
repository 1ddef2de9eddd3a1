"""The one place where a frame's pixels are scaled, warped and converted to RGB."""

import numpy as np
from numpy.typing import NDArray

from edgescene.normalize import _resample
from edgescene.sources.frame import Frame, Matrix

Picture = NDArray[np.float32]

# The shares of red and blue in luma.
_LUMA_SHARES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
_LEAST_CONTRAST = 2.5  # deviation in levels of 255; shrinking leaves less than this of sensor noise


def resample(frame: Frame, view: Matrix, out: Picture) -> Picture:
    """Fill `out`, of shape (3, size, size), with one view of the frame as RGB from 0 to 255.

    A view is the 3x3 matrix that takes the unit square to the stored frame, where pixel (x, y)
    covers x to x + 1 and y to y + 1. Shrinking averages over areas, and whatever lies outside the
    frame is black.
    """
    if out.ndim != 3 or out.shape != (3, out.shape[1], out.shape[1]) or out.size == 0:
        raise ValueError(f"out must have shape (3, size, size), not {out.shape}")
    if view.shape != (3, 3):
        raise ValueError(f"a view is a 3x3 matrix, not {view.shape}")
    view = np.ascontiguousarray(view, np.float64)
    if frame.format == "yuv":
        y, u, v = frame.planes
        red, blue = _LUMA_SHARES[frame.coding.standard]
        _resample.resample_yuv(y, u, v, red, blue, frame.coding.full_range, view, out)
    else:
        _resample.resample_packed(frame.planes[0], frame.format == "bgr", view, out)
    return out


def is_blank(picture: Picture) -> bool:
    """Whether a resampled picture is one flat colour, as from a covered lens or in the dark."""
    return _resample.contrast(picture) < _LEAST_CONTRAST
