"""Work that is kept between runs, by a hash of everything that it depends on."""

import contextlib
import hashlib
import os
import zlib
from pathlib import Path

from edgescene.version import __version__

_LARGEST = 4 * 2**30  # bytes


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "edgescene")
    return Path(os.environ.get("EDGESCENE_CACHE") or usual)


def key_of(*parts: object) -> str:
    return hashlib.sha256(
        repr((__version__, parts)).encode("utf-8", "backslashreplace")
    ).hexdigest()


def recall(key: str) -> bytes | None:
    """None also for an entry that was cut short, which its checksum shows."""
    try:
        saved = (place := _place(key)).read_bytes()
        os.utime(place)
    except OSError:
        return None
    return saved[4:] if len(saved) > 4 and saved[:4] == _checksum(saved[4:]) else None


def remember(key: str, content: bytes) -> None:
    with contextlib.suppress(OSError):  # a full or read-only disk only costs time
        (place := _place(key)).parent.mkdir(0o700, parents=True, exist_ok=True)
        place.write_bytes(_checksum(content) + content)


def forget_oldest() -> None:
    room = _LARGEST
    with contextlib.suppress(OSError):
        entries = [(each.stat(), each) for each in _place("any").parent.iterdir()]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            if (room := room - status.st_size) < 0:
                path.unlink()


def _place(key: str) -> Path:
    return cache_folder() / "work" / key


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
