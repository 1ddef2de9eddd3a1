"""Finding the pictures in Motion JPEG.

Small boards get the boundaries, lengths and line ends of multipart replies wrong in every way, so
only JPEG's own markers are used (ITU-T T.81, annex B).
"""

import re
from collections.abc import Callable, Iterator

from edgescene.sources.live.network.failures import StreamError

START, _END, _SCAN = b"\xff\xd8\xff", b"\xff\xd9", 0xDA
_END_OR_START = re.compile(rb"\xff[\xd8\xd9]")  # neither occurs in coded data
LARGEST_PICTURE = 32_000_000  # bytes
_CHUNK = 65536


def jpegs(read: Callable[[int], bytes]) -> Iterator[bytes]:
    """Yield each JPEG in a stream as soon as its last byte has come, and skip all else."""
    buffer, searched = bytearray(), 0
    while data := read(_CHUNK):
        buffer += data
        while (start := buffer.find(START)) >= 0:
            del buffer[:start]
            scan = _end_of_headers(buffer)
            if scan is None:
                break
            end = _END_OR_START.search(buffer, max(scan, searched))
            if end is None:
                searched = len(buffer) - 1
                break
            if buffer[scan : scan + 2] == bytes([0xFF, _SCAN]):  # or else it was cut short
                yield bytes(buffer[: end.start()]) + _END
            del buffer[: end.start()]
            searched = 0
        if len(buffer) > LARGEST_PICTURE:
            raise StreamError("it sends no JPEG pictures; set the camera's format to MJPEG")


def _end_of_headers(buffer: bytearray) -> int | None:
    """None if more must come first. A header may hold a thumbnail, which is a JPEG too."""
    at = 2
    while at + 4 <= len(buffer):
        if buffer[at] != 0xFF or buffer[at + 1] in (START[1], _END[1], _SCAN):
            return at
        is_padding = buffer[at + 1] == 0xFF
        at += 1 if is_padding else 2 + int.from_bytes(buffer[at + 2 : at + 4])
    return None
