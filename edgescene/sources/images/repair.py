"""Mending a JPEG or PNG whose pixels are whole, but which Pillow refuses for a fault elsewhere."""

import re
import zlib

from edgescene.sources.images.jpeg import segments

JPEG_START, PNG_START = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n"
_JPEG_END = b"\xff\xd9"
_PROGRESSIVE = 0xC2
_METADATA = {*range(0xE0, 0xF0), 0xFE}  # APPn and COM
_NEEDED_METADATA = re.compile(rb"Exif\0\0(II|MM)|Adobe.{7}", re.DOTALL)  # orientation and colours
_NEEDED_CHUNKS = (b"tRNS", b"eXIf", b"cICP")
_FILLER = b"\x55" * 16  # more than libjpeg reads ahead


def repairs(content: bytes) -> list[bytes]:
    """Return versions of a JPEG or PNG to try. It is whole only if all decode to one picture."""
    if content.startswith(JPEG_START):
        return _jpeg(content)
    return [_png(content)]


def _jpeg(content: bytes) -> list[bytes]:
    """Less needless metadata, and with something in place of a missing end marker."""
    kept, end, kinds = [content[:2]], 2, set()
    for kind, start, end in segments(content):
        kinds.add(kind)
        if kind not in _METADATA or _NEEDED_METADATA.match(content, start + 4, end):
            kept.append(content[start:end])
    plain = b"".join([*kept, content[end:]]).rstrip(b"\xff")  # half of a marker
    if _PROGRESSIVE not in kinds:
        return [plain + _FILLER]  # with no end marker, libjpeg still fails if rows are missing
    # This kind needs the marker, after which libjpeg makes up what is missing from what came last.
    return [plain + _JPEG_END, plain + _FILLER + _JPEG_END]


def _png(content: bytes) -> bytes:
    """Less the optional chunks, other than intact ones that change how the picture looks."""
    kept, at = [PNG_START], len(PNG_START)
    while at + 12 <= len(content):
        chunk = content[at : (at := at + 12 + int.from_bytes(content[at : at + 4]))]
        kind, is_intact = chunk[4:8], zlib.crc32(chunk[4:-4]).to_bytes(4) == chunk[-4:]
        if kind[:1].isupper() or (kind in _NEEDED_CHUNKS and is_intact):
            kept.append(chunk)
    return b"".join(kept)
