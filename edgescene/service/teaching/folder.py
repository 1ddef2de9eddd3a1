"""The layout of a teach folder. `export --data` reads it, and passes over what is hidden."""

import os
import re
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


def pictures_in(folder: Path) -> Iterator[Path]:
    """Yield the pictures anywhere in a label's folder, in order of name."""
    for entry in visible_entries(folder) if folder.is_dir() else ():
        if entry.is_symlink():
            continue
        if entry.is_dir():
            yield from pictures_in(entry)
        elif has_image_name(entry):
            yield entry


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
