"""A picture in the layout that its source delivered, with its time."""

import math
import operator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from edgescene.core.arrays import Matrix, Pixels

PixelFormat = Literal["rgb", "bgr", "yuv"]
Transfer = Literal["sdr", "pq", "hlg"]  # the last two are HDR
YuvStandard = Literal["bt601", "bt709", "bt2020"]
_STANDARDS = get_args(YuvStandard)


class YuvCoding(NamedTuple):
    """How Y, U and V stand for colours. Limited range puts black at 16 and white at 235."""

    standard: YuvStandard = "bt601"
    full_range: bool = False
    transfer: Transfer = "sdr"


class Lens(NamedTuple):
    """OpenCV's lens model, with lengths in shares of the stored frame's width and height."""

    focal: tuple[float, float]
    centre: tuple[float, float]
    coefficients: tuple[float, ...]  # eight: k1 k2 p1 p2 k3 k4 k5 k6, or a fisheye's k1 to k4
    fisheye: bool
    reach: float  # the tangent of the widest angle for which the model holds


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture's pixels, layout and time.

    Pixels are shared with the caller, never changed, and converted only when resampled.

    >>> frame = Frame.from_yuv420(np.zeros((720, 640), np.uint8))
    >>> frame.width, frame.height, [plane.shape for plane in frame.planes]
    (640, 480, [(480, 640, 1), (240, 320, 1), (240, 320, 1)])

    Attributes:
        planes: uint8 arrays of shape (height, width, bytes a pixel). `rgb` and `bgr` have one, of
            three or four bytes (the fourth is ignored). `yuv` has three, of one byte each.
        time: seconds since the first frame of a video, or `time.monotonic()` for a live source.
        orientation: for a picture stored turned or mirrored, the 3x3 matrix from the upright unit
            square to the stored one.
        lens: if given, views are of the picture that a pinhole camera would have stored.
        pixel_aspect: the width of a stored pixel over its height.
        shrunk: how many times smaller than its file it was decoded.
    """

    planes: tuple[Pixels, ...]
    format: PixelFormat
    time: float = 0.0
    coding: YuvCoding = YuvCoding()  # noqa: RUF009 (it is immutable)
    orientation: Matrix | None = None
    lens: Lens | None = None
    pixel_aspect: float = 1.0
    shrunk: int = 1

    def __post_init__(self) -> None:
        # The compiled code checks nothing, and relies on these checks.
        count, depths = (3, (1,)) if self.format == "yuv" else (1, (3, 4))
        if self.format not in ("rgb", "bgr", "yuv") or len(self.planes) != count:
            raise ValueError(f"{len(self.planes)} planes do not make a {self.format!r} frame")
        if not math.isfinite(self.time):
            raise ValueError(f"time must be a number of seconds, not {self.time}")
        if self.coding.standard not in _STANDARDS:
            raise ValueError(
                f"standard must be one of {', '.join(_STANDARDS)}, not {self.coding.standard!r}"
            )
        for plane in map(_array, self.planes):
            if plane.dtype != np.uint8:
                raise ValueError(f"pixels must be uint8 from 0 to 255, not {plane.dtype}")
            if plane.ndim != 3 or plane.shape[2] not in depths or plane.size == 0:
                raise ValueError(
                    f"pixels must have shape (height, width, {' or '.join(map(str, depths))}),"
                    f" not {plane.shape}"
                )
        object.__setattr__(self, "planes", tuple(map(_with_contiguous_rows, self.planes)))

    @classmethod
    def from_rgb(cls, pixels: Pixels, time: float = 0.0) -> Self:
        """Wrap RGB, RGBX or grey pixels, of shape (height, width) and 3, 4 or no channels."""
        return cls((_with_colours(pixels),), "rgb", time)

    @classmethod
    def from_bgr(cls, pixels: Pixels, time: float = 0.0) -> Self:
        """Wrap BGR, BGRX or grey pixels, as OpenCV gives them."""
        return cls((_with_colours(pixels),), "bgr", time)

    @classmethod
    def from_yuv420(
        cls,
        buffer: Pixels,
        width: int | None = None,
        time: float = 0.0,
        *,
        standard: YuvStandard = "bt601",
        full_range: bool = False,
    ) -> Self:
        """Wrap an I420 array of shape (height * 3 / 2, stride), as picamera2 gives it.

        Give `width` if the rows are padded beyond the picture.
        """
        if _array(buffer).ndim != 2 or buffer.shape[0] % 3 or buffer.shape[1] % 2:
            raise ValueError(f"YUV420 has shape (height * 3 / 2, even stride), not {buffer.shape}")
        height, stride = buffer.shape[0] * 2 // 3, buffer.shape[1]
        width = stride if width is None else operator.index(width)
        if not 0 < width <= stride:
            raise ValueError(f"width must be from 1 to the rows' length of {stride}, not {width}")
        chroma = buffer[height:].reshape(2, height // 2, stride // 2, 1)[:, :, : (width + 1) // 2]
        planes = (buffer[:height, :width, None], *chroma)
        return cls(planes, "yuv", time, YuvCoding(standard, full_range))

    @property
    def width(self) -> int:
        """The width in pixels as stored, before `orientation`."""
        return int(self.planes[0].shape[1])

    @property
    def height(self) -> int:
        """The height in pixels as stored, before `orientation`."""
        return int(self.planes[0].shape[0])

    @property
    def black(self) -> int:
        """The level of black in the first plane."""
        return 16 if self.format == "yuv" and not self.coding.full_range else 0

    @property
    def is_reshaped(self) -> bool:
        """Whether the upright picture is more than a quarter turn or mirror of the stored one."""
        odd = self.orientation is not None and not np.isin(self.orientation, (-1, 0, 1)).all()
        return odd or self.lens is not None


def about_centre(linear: ArrayLike) -> Matrix:
    """Extend a 2x2 matrix to a 3x3 one that keeps the middle of the unit square in place."""
    matrix = np.eye(3)
    matrix[:2, :2] = linear
    matrix[:2, 2] = 0.5 - matrix[:2, :2].sum(axis=1) / 2
    return matrix


def _array(pixels: Pixels) -> Pixels:
    if not isinstance(pixels, np.ndarray):
        hint = ", which is what OpenCV gives when it could not read" if pixels is None else ""
        kind = "None" if pixels is None else type(pixels).__name__
        raise TypeError(f"pixels must be a NumPy array, not {kind}{hint}")
    return pixels


def _with_colours(pixels: Pixels) -> Pixels:
    is_grey = _array(pixels).ndim == 2 or pixels.shape[2:] == (1,)
    return np.dstack([pixels] * 3) if is_grey else pixels


def _with_contiguous_rows(plane: Pixels) -> Pixels:
    return plane if plane[0].flags.c_contiguous else np.ascontiguousarray(plane)
