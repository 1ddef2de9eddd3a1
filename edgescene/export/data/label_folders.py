"""A folder with a subfolder or a video for each label, perhaps split into train, valid and test."""

import logging
import os
import re
from pathlib import Path

from edgescene.errors import InputError
from edgescene.export.data.label_names import is_held_out, means_no_label, tidy_label
from edgescene.export.data.label_table import read_label_table
from edgescene.export.data.source import Source
from edgescene.sources.discovery import (
    RECORDING_PREFIX,
    PassedOver,
    has_image_name,
    is_camera_folder,
    is_media,
    is_still,
    kind_of,
    visible_entries,
)

log = logging.getLogger(__name__)

_ROBOFLOW_TABLE = "_classes.csv"
_CAMERA_CLIP = re.compile(r"(IMG|VID|MVI|DSC[FN]?|PXL|DJI|GOPR|G[HX]|\d{8}_)_?\d{4}[\d_]*[A-Z]?")


def read_label_folders(folder: Path, passed_over: PassedOver) -> list[Source]:
    """List each label's folder or video. Entries that are neither are counted in `passed_over`."""
    if os.path.isfile(folder / _ROBOFLOW_TABLE):
        return read_label_table(folder / _ROBOFLOW_TABLE)
    entries = visible_entries(folder, passed_over)
    parts = _parts_among(entries)
    if not _is_split(parts, entries):
        return _labels_among(entries, passed_over)
    _leave_out([each for each in entries if each not in parts], passed_over)
    sources = []
    for part, held_out in parts.items():
        found = read_label_folders(part, passed_over)
        sources += [each._replace(held_out=held_out or each.held_out) for each in found]
    return sources


def labelling_entries(folder: Path) -> list[Path]:
    """Return the subfolders and videos that a person has named, and any Roboflow table."""
    entries = visible_entries(folder)
    return [each for each in entries if _is_label(each) or each.name == _ROBOFLOW_TABLE]


def _parts_among(entries: list[Path]) -> dict[Path, bool]:
    """The folders that are called train, valid or test, and whether each is held out."""
    named = {each: is_held_out(each.name) for each in entries if os.path.isdir(each)}
    return {each: held_out for each, held_out in named.items() if held_out is not None}


def _is_split(parts: dict[Path, bool], entries: list[Path]) -> bool:
    """`train` may be a label beside `bus`, and `valid` beside `invalid`."""
    others = [each for each in entries if each not in parts and _is_label(each)]
    has_both = set(parts.values()) == {False, True}
    if has_both and not others:
        return True
    if has_both or not others:
        return any(map(_holds_labels, parts))
    for part in parts:
        inner = [each for each in _subfolders(part) if _is_label(each)]
        if len(inner) > 1 and not _parts_among(inner):
            raise InputError(
                f"{part}: may be a label like {others[0].name}, or a part of a split data set with"
                " labels inside; rename it, or keep only train, valid and test here"
            )
    return False


def _holds_labels(folder: Path) -> bool:
    return os.path.isfile(folder / _ROBOFLOW_TABLE) or any(map(_is_label, visible_entries(folder)))


def _is_label(entry: Path) -> bool:
    """Whether it is a video or a folder that a person has named."""
    if not os.path.isdir(entry):
        is_video = is_media(entry) and not (has_image_name(entry) or is_still(entry))
        return is_video and not _CAMERA_CLIP.fullmatch(entry.stem)
    return not (
        is_camera_folder(entry)
        or entry.name.startswith(RECORDING_PREFIX)
        or means_no_label(entry.name)
    )


def _subfolders(folder: Path) -> list[Path]:
    if not os.access(folder, os.R_OK | os.X_OK):
        return []  # it is reported when its pictures are looked for
    return [each for each in visible_entries(folder) if os.path.isdir(each)]


def _labels_among(entries: list[Path], passed_over: PassedOver) -> list[Source]:
    sources, others = [], []
    for entry in entries:
        if not _is_label(entry):
            others.append(entry)
        elif os.path.isdir(entry):
            sources += _label_folder(entry, passed_over)
        else:
            sources.append(Source(entry, _label(entry, entry.stem)))
    tables = [each for each in others if each.suffix.lower() in (".csv", ".tsv")]
    if tables:
        log.warning("%s: not read; if it holds the labels, give it as --data", tables[0])
    _leave_out(others, passed_over)
    return sources


def _label_folder(folder: Path, passed_over: PassedOver) -> list[Source]:
    """Itself, or its own train, valid and test folders."""
    label, parts = _label(folder, folder.name), _parts_among(_subfolders(folder))
    if set(parts.values()) != {False, True}:
        return [Source(folder, label)]
    _leave_out([each for each in visible_entries(folder) if each not in parts], passed_over)
    return [Source(part, label, held_out=held_out) for part, held_out in parts.items()]


def _label(path: Path, name: str) -> str:
    if not (label := tidy_label(name)):
        raise InputError(f"{path}: its name is blank; rename it")
    if name != " ".join(name.split()):
        log.warning("%s: has stray spaces in its name, and counts as %r", path, label)
    return label


def _leave_out(entries: list[Path], passed_over: PassedOver) -> None:
    """Name the folders, pictures and videos among them, and count the rest."""
    loose = []
    for entry in entries:
        if os.path.isdir(entry):
            log.warning("%s: left out, as it is not a label; move it into a label's folder", entry)
        elif is_media(entry):
            loose.append(entry)
        else:
            passed_over[kind_of(entry)] += 1
    if loose:
        log.warning(
            "%s%s: left out, as it has no label; move it into a label's folder",
            loose[0],
            f" (and {len(loose) - 1} more)" if loose[1:] else "",
        )
