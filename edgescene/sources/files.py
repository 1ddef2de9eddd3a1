"""Finding pictures and videos among whatever else a folder holds."""

import os
from collections.abc import Iterator
from pathlib import Path

from edgescene.errors import InputError
from edgescene.sources.images import is_image
from edgescene.sources.opening import unreadable

_IMAGE_SUFFIXES = "avif bmp gif heic heif jfif jp2 jpe jpeg jpg pgm png ppm tif tiff webp"
_VIDEO_SUFFIXES = (
    "264 265 3gp avi flv h264 h265 hevc m2ts m4v mjpeg mjpg mkv mov mp4 mpeg mpg mts mxf ogv ts"
    " webm wmv"
)
_IMAGE_NAMES = {f".{suffix}" for suffix in _IMAGE_SUFFIXES.split()}
_MEDIA_NAMES = _IMAGE_NAMES | {f".{suffix}" for suffix in _VIDEO_SUFFIXES.split()}
RECORDING_PREFIX = "recording-"  # of a folder whose pictures are frames of one recording
# Left beside people's pictures by macOS archives, Synology servers and Windows.
_CLUTTER = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def has_image_name(path: Path) -> bool:
    return path.suffix.lower() in _IMAGE_NAMES


def has_media_name(path: Path) -> bool:
    return path.suffix.lower() in _MEDIA_NAMES


def is_motion_jpeg(path: Path) -> bool:
    """The one kind known by its name, since it begins just as a photograph does."""
    return path.suffix.lower() in (".mjpeg", ".mjpg")


def is_still(path: Path) -> bool:
    return not is_motion_jpeg(path) and is_image(path)


def visible_entries(folder: Path) -> list[Path]:
    """A folder's entries in order of name, less the hidden ones."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise unreadable(folder, error) from error
    return [each for each in entries if not (each.name.startswith(".") or each.name in _CLUTTER)]


def find_media(path: Path) -> list[Path | InputError]:
    """The path itself, or the pictures and videos anywhere in that folder.

    A folder that cannot be used stands in the list as its error, so that it stops nothing else.
    """
    if not os.path.isdir(path):
        return [path]
    empty = InputError(f"{path}: no pictures or videos in this folder; check the path")
    return list(_walk(path, frozenset())) or [empty]


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path | InputError]:
    if (real := folder.resolve()) in above:
        return  # a link to a folder that we are already in
    try:
        for entry in visible_entries(folder):
            if entry.is_dir():
                yield from _walk(entry, above | {real})
            elif has_media_name(entry) or is_image(entry):
                yield entry
    except OSError as error:
        yield unreadable(folder, error)
    except InputError as error:
        yield error
