"""The layout of a teach folder. `export --data` reads it, and passes over what is hidden."""

import functools
import os
import re
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath

from edgescene.device.recording import check_label
from edgescene.errors import InputError, SettingsError
from edgescene.export.data.label_names import label_key, means_no_label, tidy_label
from edgescene.service.model_file import TAUGHT_MODEL
from edgescene.sources.discovery import (
    RECORDING_PREFIX,
    has_image_name,
    is_camera_folder,
    is_system_entry,
    visible_entries,
)

UNSURE = ".unsure"  # laid out like a label
OWN = ".edgescene"  # the trash, the model before, and the state
_BY_TIME = re.compile(rf"/{RECORDING_PREFIX}\d{{8}}/")
_LONGEST_LABEL = 60  # characters, which always fit in a file name
_COARSEST_TIME = 2  # seconds: on FAT, two changes so close leave a folder the same time
_FOLDERS_KEPT = 1024


def labels_in(folder: Path) -> list[str]:
    """Return the names of the labels' folders. Links are left alone, as they may lead anywhere."""
    return [
        each.name for each in visible_entries(folder) if each.is_dir() and not each.is_symlink()
    ]


def label_for(folder: Path, typed: str, other_than: str | None = None) -> str:
    """Return the label that someone means, which is a known one if only case or spaces differ.

    Raises:
        SettingsError: if it could name a path, or `export` would not read it as a label.
    """
    if not (label := tidy_label(typed)) or len(label) > _LONGEST_LABEL:
        raise SettingsError(f"a label needs from 1 to {_LONGEST_LABEL} characters")
    check_label(label)
    for known in labels_in(folder):
        if label_key(known) == label_key(label) and known != other_than:
            return known
    path = folder / label
    is_taken = label == TAUGHT_MODEL or path.is_symlink() or path.is_file()
    is_special = is_system_entry(path) or is_camera_folder(path) or means_no_label(label)
    if is_taken or is_special or label.startswith(RECORDING_PREFIX):
        raise SettingsError(f"the name {label!r} has another meaning here; choose another")
    return label


def pictures_in(folder: Path, name: str) -> Iterator[tuple[str, int]]:
    """Yield the name and size of each picture anywhere in the subfolder `name`, in order."""
    if not (path := folder / name).is_dir():
        return
    # Listing thousands takes a Pi a second, so a folder is listed again only if it has changed.
    status = path.stat()
    is_settled = abs(time.time() - status.st_mtime) > _COARSEST_TIME
    listed = _entries if is_settled else _entries.__wrapped__
    for entry, size in listed(path, status.st_mtime_ns, status.st_ino):
        if size is None:
            yield from pictures_in(folder, f"{name}/{entry}")
        else:
            yield f"{name}/{entry}", size


@functools.lru_cache(_FOLDERS_KEPT)
def _entries(folder: Path, *_version: int) -> list[tuple[str, int | None]]:
    """The pictures with their sizes, and the subfolders with none."""
    return [
        (entry.name, None if entry.is_dir() else entry.stat().st_size)
        for entry in visible_entries(folder)
        if not entry.is_symlink() and (has_image_name(entry) or entry.is_dir())
    ]


def picture_at(folder: Path, name: str) -> Path:
    """Return the picture that the page calls `name`, or for any other file raise `InputError`."""
    label, *rest = PurePosixPath(name).parts or ("",)
    path = folder.joinpath(label, *rest)
    is_listed = label in (UNSURE, *labels_in(folder)) and not any(it[0] == "." for it in rest)
    if not (is_listed and has_image_name(path) and os.path.isfile(path) and path.resolve() == path):
        raise InputError("that picture is no longer there")
    return path


def name_by_time(moment: datetime) -> str:
    """Return a frame's place under a label. Cross-validation keeps a day's frames together."""
    return f"{RECORDING_PREFIX}{moment:%Y%m%d/%H%M%S}-{moment.microsecond // 1000:03}.jpg"


def is_single_frame(name: str) -> bool:
    """Say whether a picture is a correction or an unsure frame, and not recorded or copied in."""
    return bool(_BY_TIME.search(name))
