"""A folder with one subfolder of pictures for each label."""

import logging
import os
import unicodedata
from collections.abc import Callable
from pathlib import Path

from edgescene.errors import InputError
from edgescene.model.prediction import UNKNOWN
from edgescene.sources.files import find_media, has_media_name, visible_entries

log = logging.getLogger(__name__)


def labelled_files(folder: Path, skip: Callable[[InputError], None]) -> dict[str, list[Path]]:
    """Each label's files, in order of name. What cannot be used goes to `skip`."""
    files: dict[str, list[Path]] = {}
    for entry in visible_entries(folder):
        if not os.path.isdir(entry):
            if has_media_name(entry):
                log.warning(
                    "%s: left out, as it has no label; move it into a label's folder", entry
                )
            continue
        for found in find_media(entry):
            if isinstance(found, InputError):
                skip(found)
            else:
                files.setdefault(_label(entry), []).append(found)
    require_two_labels(folder, len(files))
    return files


def require_two_labels(folder: Path, count: int) -> None:
    if count < 2:
        raise InputError(
            f"{folder}: has usable pictures for {count} label{'' if count else 's'};"
            " give it two or more subfolders, each named for the place that its pictures show"
        )


def _label(folder: Path) -> str:
    label = unicodedata.normalize("NFC", folder.name)  # macOS stores accents as separate marks
    if label == UNKNOWN:
        raise InputError(f"{folder}: the label {UNKNOWN!r} is reserved; rename it, say to 'other'")
    if any(unicodedata.category(character) == "Cs" for character in label):
        raise InputError(f"{folder}: its name is not valid UTF-8; rename it")
    return label
