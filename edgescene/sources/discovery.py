"""Finding pictures and videos among whatever else a folder holds."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from edgescene.errors import InputError
from edgescene.sources import suffixes
from edgescene.sources.images.reader import is_image
from edgescene.util.files import open_file, unreadable

RECORDING_PREFIX = "recording-"  # of a folder whose pictures are frames of one recording
_SYSTEM_NAME = re.compile(
    r"""\..* | __MACOSX | Icon\r | Network\ Trash\ Folder | Temporary\ Items  # Unix and macOS
    | lost\+found | LOST\.DIR | __pycache__                                   # Linux and Android
    | \$RECYCLE\.BIN | RECYCLER | System\ Volume\ Information | FOUND\.\d{3}  # Windows
    | (eh)?Thumbs\.db | desktop\.ini
    | @eaDir | @tmp | @sharebin | @SynologyDrive.* | \#recycle | \#snapshot   # Synology
    | @Recycle | @Recently-Snapshot | @Transcode | @__thumb | ~snapshot       # QNAP and NetApp
    | trashbox | Recycle\ Bin | TheVolumeSettingsFolder | .*\.trickplay       # other NAS, Jellyfin
    | THMBNL | AVCHDTN | AVF_INFO | CLIPINF | CANONMSC | .*\.lrdata           # cameras, Lightroom
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Elsewhere these are ordinary names. On a card, the second shows that the first is the camera's.
_BESIDE_ON_A_CARD = {"MISC": "DCIM", "SUB": "CLIP", "Sub": "Clip", "PLAYLIST": "STREAM"}
_CARD_FOLDER = re.compile(r"DCIM|PRIVATE|AVCHD|BDMV|M4ROOT|XDROOT|MP_ROOT|SD_VIDEO|VIDEO_TS")
# DCF, as in 100CANON and 100___04; an iPhone's month, as in 202401_a; and a drone's.
_NUMBERED_BY_A_CAMERA = re.compile(r"[1-9]\d\d(?=.*[A-Z_])[0-9A-Z_]{5}|20\d{4}_[a-z]|DJI_\d{3}")
_THUMBNAIL_NAME = re.compile(r"(SYNO(PHOTO|FILE)_THUMB|AlbumArt(Small|_\{)).*")
_ARTWORK_STEM = re.compile(r"(.+)[-_.](thumb|thumbnail|poster|fanart)", re.IGNORECASE)


class PassedOver(Counter[str]):
    """How many entries of each kind a search of folders has left out."""

    def __str__(self) -> str:
        kinds = ", ".join(f"{count} {kind}" for kind, count in self.most_common())
        return f"passed over: {kinds}"


def has_image_name(path: Path) -> bool:
    """Say whether a suffix is that of a picture which we read."""
    return path.suffix.lower() in suffixes.IMAGES


def has_media_name(path: Path) -> bool:
    """Say whether a suffix is that of a picture or video which we read."""
    return has_image_name(path) or path.suffix.lower() in suffixes.VIDEOS


def is_motion_jpeg(path: Path) -> bool:
    """Say whether a file is Motion JPEG, by name, since it begins just as a photograph does."""
    return path.suffix.lower() in (".mjpeg", ".mjpg")


def is_still(path: Path) -> bool:
    """Say whether a file holds a picture, and not a video or anything else."""
    return not is_motion_jpeg(path) and is_image(path)


def is_system_entry(path: Path) -> bool:
    """Say whether an entry is hidden, or belongs to a NAS, an operating system or a camera."""
    beside = _BESIDE_ON_A_CARD.get(path.name)
    return bool(
        _SYSTEM_NAME.fullmatch(path.name) or (beside and os.path.isdir(path.parent / beside))
    )


def is_camera_folder(path: Path) -> bool:
    """Say whether a camera named a folder, like DCIM or 100CANON, which is then no label."""
    return bool(_CARD_FOLDER.fullmatch(path.name) or _NUMBERED_BY_A_CAMERA.fullmatch(path.name))


def is_side_file(path: Path) -> bool:
    """Say whether a file only accompanies another file, as a thumbnail, a small copy or notes."""
    if path.suffix.lower() in suffixes.SIDE_FILES or _THUMBNAIL_NAME.fullmatch(path.name):
        return True
    if not has_image_name(path):
        return False
    if artwork := _ARTWORK_STEM.fullmatch(path.stem):  # film-poster.jpg beside film.mkv
        endings = [*suffixes.VIDEOS, *map(str.upper, suffixes.VIDEOS)]
        return any(os.path.isfile(path.with_name(artwork[1] + ending)) for ending in endings)
    owner = path.parent / path.stem  # film.mkv.jpg beside film.mkv
    return owner.suffix.lower() in suffixes.VIDEOS and os.path.isfile(owner)


def visible_entries(folder: Path, passed_over: PassedOver | None = None) -> list[Path]:
    """Return a folder's entries in order of name, less system entries and side files."""
    passed_over = PassedOver() if passed_over is None else passed_over
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise unreadable(folder, error) from error
    visible = []
    for entry in entries:
        if is_system_entry(entry):
            passed_over["hidden or system"] += 1
        elif is_side_file(entry) and not os.path.isdir(entry):
            passed_over[f"{entry.suffix.lower()} (side file)"] += 1
        else:
            visible.append(entry)
    return visible


def is_media(path: Path) -> bool:
    """Say whether a file is a picture or video that we read, by name or else by content."""
    if suffixes.unsupported_format(path):
        return False
    return has_media_name(path) or is_image(path) or _holds_video(path)


def find_media(path: Path, passed_over: PassedOver | None = None) -> list[Path | InputError]:
    """Return the path itself, or the pictures and videos anywhere in that folder.

    A folder that cannot be used stands in the list as its error, so that it stops nothing else.
    Every other entry is counted in `passed_over`.
    """
    if not os.path.isdir(path):
        return [path]
    others = PassedOver()
    found = list(_walk(path, frozenset(), others))
    if not found:
        advice = others or "check the path"
        return [InputError(f"{path}: no pictures or videos in this folder; {advice}")]
    if passed_over is not None:
        passed_over.update(others)
    return found


def _walk(folder: Path, above: frozenset[Path], others: PassedOver) -> Iterator[Path | InputError]:
    if (real := folder.resolve()) in above:
        return  # a link to a folder that we are already in
    try:
        entries = visible_entries(folder, others)
    except InputError as error:
        yield error
        return
    for entry in entries:
        try:
            if entry.is_dir():
                yield from _walk(entry, above | {real}, others)
            elif is_media(entry):
                yield entry
            else:
                others[kind_of(entry)] += 1
        except OSError as error:
            yield unreadable(entry, error)


def kind_of(path: Path) -> str:
    """Return what `PassedOver` counts a file as."""
    suffix = path.suffix.lower() or "without a suffix"
    unsupported = suffixes.unsupported_format(path)
    return f"{suffix} ({unsupported} is not supported)" if unsupported else suffix


def _holds_video(path: Path) -> bool:
    try:
        with open_file(path) as file:
            if b"\0" not in file.read(1024):
                return False  # text, for which FFmpeg need not be loaded
            from edgescene.sources.video.container import open_container, picture_stream

            os.lseek(file.fileno(), 0, os.SEEK_SET)
            with open_container(file, path) as container:
                return picture_stream(container, path).codec_context.width > 0
    except InputError:
        return False
