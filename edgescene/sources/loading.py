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
# Pixels along the shorter side, set by reasoning: a little more than a network takes, and enough
# for that in a part that is a quarter as wide.
_FOR_THE_WHOLE, _FOR_A_PART = 300, 1200
_MOSTLY_BORDER = 0.6  # of the frame's edge; set by eye


def as_frame(picture: AnyPicture, mount: Mount = NO_MOUNT) -> Frame:
    """Convert an RGB or grey array, a Pillow image or a picture file. `mount` is not applied."""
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
    """Read a picture at the scale that classifying needs.

    That is finer for a region, or for a picture within a border, which may be a small part of it.
    """
    if mount.region or mount.lens:
        return read_image(path, _FOR_A_PART)
    frame = read_image(path, _FOR_THE_WHOLE)
    border = border_of(frame) if frame.shrunk > 1 else None
    return read_image(path, _FOR_A_PART) if border and border.share > _MOSTLY_BORDER else frame
