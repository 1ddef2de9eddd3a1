"""The metadata in which a picture carries its own keywords."""

from pathlib import Path

from PIL import Image, IptcImagePlugin

from edgescene.sources.images.jpeg import open_jpeg
from edgescene.sources.images.reader import identify
from edgescene.sources.images.repair import JPEG_START

_IPTC_KEYWORDS = (2, 25)


def embedded_metadata(path: Path) -> tuple[bytes, list[str]]:
    """Return a picture's XMP packet and its IPTC keywords. Any other file has neither."""
    try:
        with path.open("rb") as file:
            start = file.read(len(JPEG_START))
            image = open_jpeg(start + file.read(), 1)[0] if start == JPEG_START else identify(file)
            return bytes(image.info.get("xmp") or b""), _iptc_keywords(image)
    except Exception:  # Pillow's parsers raise all kinds
        return b"", []


def _iptc_keywords(image: Image.Image) -> list[str]:
    found = (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_KEYWORDS) or []  # type: ignore[arg-type]
    return [_decoded(word) for word in (found if isinstance(found, list) else [found]) if word]


def _decoded(word: bytes) -> str:
    """IPTC seldom states its encoding, and is Latin-1 where it is not UTF-8."""
    try:
        text = word.decode()
    except UnicodeDecodeError:
        text = word.decode("latin-1")
    return "".join(letter for letter in text if letter >= " ")  # XML has no control codes
