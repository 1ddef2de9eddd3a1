"""Labelled pictures and videos, from a folder or from a table."""

import logging
import math
import os
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import InputError
from edgescene.export.label_table import read_label_table
from edgescene.model.prediction import UNKNOWN
from edgescene.sources.files import (
    RECORDING_PREFIX,
    find_media,
    has_media_name,
    is_still,
    visible_entries,
)

log = logging.getLogger(__name__)

Skip = Callable[[InputError], None]


class Source(NamedTuple):
    """A picture, or a video from `start` to `end` seconds."""

    path: Path
    label: str
    start: float = 0.0
    end: float = math.inf

    def recording(self) -> Path:
        """What it must stay with in a split: its file, or the folder that `record` saved it in."""
        return self.path.parent if self.path.parent.name.startswith(RECORDING_PREFIX) else self.path


def read_dataset(path: Path, skip: Skip) -> list[Source]:
    """In order of label and name. What cannot be used goes to `skip`."""
    if os.path.isfile(path) and not has_media_name(path):
        listed = [Source(*row) for row in read_label_table(path)]
    else:
        listed = _listed_in(path)
    sources = set()
    for source in listed:
        for found in find_media(source.path):
            if isinstance(found, InputError):
                skip(found)
            else:
                sources.add(source._replace(path=found, label=_label(source)))
    return sorted(sources, key=lambda source: (source.label, source))


def require_two_labels(path: Path, count: int) -> None:
    if count < 2:
        raise InputError(
            f"{path}: has usable pictures for {count} label{'' if count else 's'}; give it two or"
            " more subfolders or videos, each named for the place that it shows"
        )


def _listed_in(folder: Path) -> list[Source]:
    sources = []
    for entry in visible_entries(folder):
        if os.path.isdir(entry):
            sources.append(Source(entry, entry.name))
        elif is_still(entry):
            log.warning("%s: left out, as it has no label; move it into a label's folder", entry)
        elif has_media_name(entry):
            sources.append(Source(entry, entry.stem))
    return sources


def _label(source: Source) -> str:
    label = unicodedata.normalize("NFC", source.label)  # macOS stores accents as separate marks
    if label == UNKNOWN:
        raise InputError(
            f"{source.path}: the label {UNKNOWN!r} is reserved; rename it, say to 'other'"
        )
    if any(unicodedata.category(character) == "Cs" for character in label):
        raise InputError(f"{source.path}: its name is not valid UTF-8; rename it")
    return label
