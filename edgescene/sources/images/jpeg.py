"""Opening a JPEG at a fraction of its size, also one beyond Pillow's limit on pixels."""

import io
import re
import struct
from collections.abc import Iterator

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

LARGEST = 250_000_000  # pixels; phones take 200 million
_LARGE = 89_000_000  # from where Pillow warns
_MARKER = re.compile(rb"\xff([^\x00\xff])(..)", re.DOTALL)  # and the length of its segment
_SCAN = 0xDA
_FRAME_HEADERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}  # SOFn


def segments(content: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield the marker, start and end of each segment before the first scan."""
    end = 2
    while (found := _MARKER.search(content, end)) and found[1][0] != _SCAN:
        end = found.start(2) + max(int.from_bytes(found[2]), 2)
        yield found[1][0], found.start(), end


def open_jpeg(content: bytes, detail: int | None) -> tuple[Image.Image, int]:
    """Return the image, no smaller than `detail` on its shorter side, and its shrink factor."""
    for marker, start, _ in segments(content):
        if marker in _FRAME_HEADERS:
            height, width = struct.unpack_from(">HH", content, start + 5)
            if width * height > LARGEST:
                raise Image.DecompressionBombError
            if width * height > _LARGE:
                return _large(content, start + 5, width, height, detail)
    image = JpegImageFile(io.BytesIO(content))
    full_width = image.width
    image.draft(None, (detail, detail) if detail else image.size)
    return image, round(full_width / image.width)


def _large(
    content: bytes, size_at: int, width: int, height: int, detail: int | None
) -> tuple[Image.Image, int]:
    """Pillow's limit is the host program's, so call its decoder, at half size or less."""
    header = JpegImageFile(io.BytesIO(content[:size_at] + b"\0\1\0\1" + content[size_at + 4 :]))
    scale = next((by for by in (8, 4) if detail and min(width, height) >= by * detail), 2)
    size = -(-width // scale), -(-height // scale)
    arguments = header.tile[0].args
    assert isinstance(arguments, tuple)
    image = Image.frombytes(header.mode, size, content, "jpeg", *arguments, scale, 0)
    image.info = header.info
    return image, scale
