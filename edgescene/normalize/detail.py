"""Decoding a large photograph no finer than its view needs."""

from pathlib import Path

from edgescene.normalize.mount import Mount
from edgescene.normalize.surround import surround_of
from edgescene.sources.frame import Frame
from edgescene.sources.images import read_image

# Pixels along the shorter side.
_FOR_THE_WHOLE, _FOR_A_PART = 300, 1200


def read_enough(path: Path, mount: Mount) -> Frame:
    """A region, or a picture on a surround, may be only a small part of the file."""
    if mount.region or mount.lens:
        return read_image(path, _FOR_A_PART)
    frame = read_image(path, _FOR_THE_WHOLE)
    surround = surround_of(frame) if frame.shrunk > 1 else None
    return read_image(path, _FOR_A_PART) if surround and surround.share > 0.6 else frame
