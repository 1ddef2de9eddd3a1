"""The one place where a frame's pixels are scaled, warped and converted to RGB."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Matrix, Pixels, PlanarRgb
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view, shape, symmetry_between
from edgescene.core.tonemap import tone_map
from edgescene.normalize import _resample

# The shares of red and blue in luma.
_LUMA_SHARES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
# A standard deviation in levels of 255, set by eye: shrinking leaves less sensor noise than this.
_LEAST_CONTRAST = 2.5


def resample(frame: Frame, view: Matrix, out: PlanarRgb, row_step: int = 1) -> PlanarRgb:
    """Fill `out`, of shape (3, height, width), with one view of the frame as RGB from 0 to 255.

    A view is the 3x3 matrix that takes the unit square to the stored frame, where pixel (x, y)
    covers x to x + 1 and y to y + 1. Shrinking averages over areas, or from 2,400 pixels a side
    over a grid of samples. Whatever lies outside the frame is black. With a `row_step`, only one
    row in so many is read.

    >>> frame = Frame.from_rgb(np.uint8([[0, 100, 200, 240]]))
    >>> resample(frame, full_frame_view(frame), np.empty((3, 1, 2), np.float32))[0].round().tolist()
    [[50.0, 220.0]]
    """
    if out.ndim != 3 or len(out) != 3 or out.size == 0:
        raise ValueError(f"out must have shape (3, height, width), not {out.shape}")
    if view.shape != (3, 3):
        raise ValueError(f"a view is a 3x3 matrix, not {view.shape}")
    view, planes = np.array(view, np.float64, order="C"), frame.planes
    if row_step > 1:
        planes = tuple(plane[row_step // 2 :: row_step] for plane in planes)
        view[1] *= len(planes[0]) / frame.height
    if frame.format == "yuv":
        y, u, v = planes
        red, blue = _LUMA_SHARES[frame.coding.standard]
        _resample.resample_yuv(y, u, v, red, blue, frame.coding.full_range, view, frame.lens, out)
    else:
        _resample.resample_packed(planes[0], frame.format == "bgr", 0, view, frame.lens, out)
    if frame.coding.transfer != "sdr":
        tone_map(out, frame.coding)
    return out


def resample_each(frame: Frame, views: Matrix, out: PlanarRgb) -> Iterator[PlanarRgb]:
    """Yield a picture for each of the views (count, 3, 3), valid until the next.

    A quarter turn or mirror image of the last one resampled is only copied.
    """
    resampled = None
    for view in views:
        if resampled is None or (index := symmetry_between(resampled, view)) is None:
            resampled = view
            yield resample(frame, view, out)
        else:
            turned = np.rot90(out, index % 4, axes=(1, 2))
            yield np.ascontiguousarray(turned[..., ::-1] if index >= 4 else turned)


def resample_grey(grey: Pixels, view: Matrix, size: int, outside: int = 0) -> NDArray[np.float32]:
    """Resample a view of grey bytes (height, width) to floats (size, size)."""
    out = np.empty((1, size, size), np.float32)
    pixels, view = np.ascontiguousarray(grey, np.uint8), np.ascontiguousarray(view, np.float64)
    _resample.resample_packed(pixels[..., None], False, outside, view, None, out)
    return out.reshape(size, size)


def rendered(frame: Frame, view: Matrix, width: int, height: int) -> Pixels:
    """Render a view as RGB bytes of shape (height, width, 3), for people to look at."""
    planes = resample(frame, view, np.empty((3, height, width), np.float32))
    planes += 0.5
    return np.stack(list(planes.astype(np.uint8)), axis=-1)


def upright_pixels(frame: Frame, longest: int) -> Pixels:
    """Render the whole frame in its true shape, with no side longer than `longest`."""
    is_plain = frame.orientation is None and frame.lens is None and frame.coding.transfer == "sdr"
    if frame.format == "rgb" and is_plain:
        pixels = frame.planes[0]
        if max(pixels.shape) <= longest and pixels.shape[2] == 3:
            return pixels
    view = full_frame_view(frame)
    return rendered(frame, view, *fitted(*shape(frame, view), longest))


def fitted(width: float, height: float, longest: int) -> tuple[int, int]:
    """Return a size in whole pixels, shrunk in proportion until no side exceeds `longest`."""
    scale = min(1, longest / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)


def is_blank(picture: PlanarRgb) -> bool:
    """Say whether a resampled picture is one flat colour, as from a covered lens."""
    return _resample.contrast(picture) < _LEAST_CONTRAST
