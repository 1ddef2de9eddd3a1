"""The grey square that every descriptor works on."""

from typing import Any

import numpy as np

from edgescene.core.arrays import Features, Matrix, Pixels
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.normalize.resample import resample_each
from edgescene.sources.loading import AnyPicture, as_frame

SIZE = 256
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def grey_square(picture: AnyPicture) -> Pixels:
    """Resize anything that `Model.classify` takes to the 256x256 grey bytes of descriptors.

    >>> grey_square(np.full((480, 640, 3), (255, 0, 0), np.uint8))[0, :3].tolist()
    [76, 76, 76]
    """
    frame = as_frame(picture)
    return greys_of(frame, full_frame_view(frame)[None]).reshape(SIZE, SIZE)


def greys_of(frame: Frame, views: Matrix) -> Pixels:
    """Resample views (count, 3, 3) of a frame to grey squares (count, 256, 256)."""
    greys = np.empty((len(views), SIZE, SIZE), np.uint8)
    pictures = resample_each(frame, views, np.empty((3, SIZE, SIZE), np.float32))
    for grey, picture in zip(greys, pictures, strict=True):
        grey[:] = np.einsum("c,cyx->yx", _LUMA, picture) + 0.5
    return greys


def checked(grey: Pixels) -> Pixels:
    """Return a grey square as the compiled code needs it, or raise `ValueError`."""
    if grey.dtype != np.uint8 or grey.shape != (SIZE, SIZE):
        raise ValueError(f"give {SIZE}x{SIZE} grey bytes, not {grey.dtype} of shape {grey.shape}")
    return np.ascontiguousarray(grey)


def floats(array: Any) -> Features:
    """Convert to a contiguous float32 array."""
    return np.ascontiguousarray(array, np.float32)
