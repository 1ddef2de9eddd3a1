"""A caller's picture as a frame. A large photograph is decoded no finer than its view needs."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from edgescene.core.arrays import Pixels
from edgescene.core.border import border_of
from edgescene.core.frame import Frame
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.sources.images.reader import frame_of, read_image

AnyPicture = Pixels | Frame | Image.Image | str | os.PathLike[str]
# Pixels along the shorter side.
_FOR_THE_WHOLE, _FOR_A_PART = 300, 1200


def as_frame(picture: AnyPicture, mount: Mount = NO_MOUNT) -> Frame:
    if isinstance(picture, Frame):
        return picture
    if isinstance(picture, np.ndarray):
        return Frame.from_rgb(picture)
    if isinstance(picture, Image.Image):
        return frame_of(picture)
    if isinstance(picture, str | os.PathLike):
        return read_enough(Path(picture), mount)
    raise TypeError(
        f"give an array, a Frame, a Pillow image or a path, not {type(picture).__name__}"
    )


def read_enough(path: Path, mount: Mount) -> Frame:
    """A region, or a picture on a surround, may be only a small part of the file."""
    if mount.region or mount.lens:
        return read_image(path, _FOR_A_PART)
    frame = read_image(path, _FOR_THE_WHOLE)
    surround = border_of(frame) if frame.shrunk > 1 else None
    return read_image(path, _FOR_A_PART) if surround and surround.share > 0.6 else frame
