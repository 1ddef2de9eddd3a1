"""A caller's picture as a frame. A large photograph is decoded no finer than its view needs."""

import copy
import io
import os
from pathlib import Path

import numpy as np
from PIL import Image

from edgescene.core.arrays import Pixels
from edgescene.core.border import border_of
from edgescene.core.frame import Frame
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.sources.images.reader import decode_image, frame_of, read_image
from edgescene.sources.images.recorded import as_recorded, mount_in, recorded_mount

Encoded = bytes | bytearray | memoryview  # the content of a picture file
AnyPicture = Pixels | Frame | Image.Image | Encoded | str | os.PathLike[str]
# Pixels along the shorter side, set by reasoning: a little more than a network takes, and enough
# for that in a part that is a quarter as wide.
DETAIL, _FOR_A_PART = 300, 1200
_MOSTLY_BORDER = 0.6  # of the frame's edge; set by eye


def as_frame(picture: AnyPicture, mount: Mount = NO_MOUNT, detail: int = DETAIL) -> Frame:
    """Convert an array, a Pillow image, or a file or its bytes. `mount` is not applied."""
    if isinstance(picture, Frame):
        return picture
    if isinstance(picture, np.ndarray):
        return Frame.from_rgb(picture)
    if isinstance(picture, Image.Image):
        return frame_of(picture)
    if isinstance(picture, str | os.PathLike):
        return read_enough(Path(picture), mount, detail)
    if isinstance(picture, Encoded):
        return read_enough(bytes(picture), mount, detail)
    raise TypeError(
        "give an array, a Frame, a Pillow image, a path or a file's bytes, not"
        f" {type(picture).__name__}"
    )


def with_own_pixels(picture: AnyPicture) -> AnyPicture:
    """Return a copy that stays as it is when the caller changes or closes the original."""
    return bytes(picture) if isinstance(picture, Encoded) else copy.deepcopy(picture)


def read_enough(file: Path | bytes, mount: Mount, detail: int = DETAIL) -> Frame:
    """Read a picture with at least `detail` pixels along its shorter side, if it has them.

    It is read finer for a region, or for a picture within a border, which may be a small part.
    """
    if mount.region or mount.lens:
        frame = _read(file, _FOR_A_PART)
    else:
        frame = _read(file, detail)
        border = border_of(frame) if frame.shrunk > 1 else None
        if border and border.share > _MOSTLY_BORDER:
            frame = _read(file, _FOR_A_PART)
    if mount == NO_MOUNT:
        return frame
    return as_recorded(frame, mount_in(file) if isinstance(file, bytes) else recorded_mount(file))


def _read(file: Path | bytes, detail: int) -> Frame:
    if isinstance(file, bytes):
        return decode_image(io.BytesIO(file), f"the {len(file)} bytes given", detail)
    return read_image(file, detail)
