"""Pictures that state the mount that they were saved with, so that it is not applied twice.

It is a JPEG comment, which goes with the picture when it is moved to another label's folder.
"""

from pathlib import Path

import msgspec

from edgescene.core.frame import Frame
from edgescene.core.mount import KeptMount, RecordedFrame
from edgescene.sources.images.jpeg import segments
from edgescene.sources.images.repair import JPEG_START
from edgescene.util.files import open_file

_COMMENT, _PREFIX = 0xFE, b"edgescene mount "
_HEADER = 2**12  # bytes


def with_mount(jpeg: bytes, mount: KeptMount) -> bytes:
    """Return a JPEG file's content with the comment after its first segment."""
    text, (_, _, end) = _PREFIX + msgspec.json.encode(mount), next(segments(jpeg))
    return jpeg[:end] + bytes([0xFF, _COMMENT]) + (len(text) + 2).to_bytes(2) + text + jpeg[end:]


def mount_in(content: bytes) -> KeptMount | None:
    """Return the mount that a file's content states, if any."""
    for marker, start, end in segments(content) if content.startswith(JPEG_START) else ():
        if marker == _COMMENT and (text := content[start + 4 : end]).startswith(_PREFIX):
            try:
                return msgspec.json.decode(text.removeprefix(_PREFIX), type=KeptMount)
            except ValueError:
                return None  # a damaged comment does not spoil the picture
    return None


def recorded_mount(path: Path) -> KeptMount | None:
    """Return the mount that a file states, if any."""
    with open_file(path) as file:
        return mount_in(file.read(_HEADER))


def as_recorded(frame: Frame, mount: KeptMount | None) -> Frame:
    """Return a frame that knows what has been applied to it."""
    return frame if mount is None else RecordedFrame(**vars(frame), mount=mount)
