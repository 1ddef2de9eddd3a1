"""The one guard against replacing a user's file. Every writer asks it before its work starts."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import OverwriteError
from edgescene.sources.discovery import has_media_name
from edgescene.util.atomic import cannot_write

_START = 4096  # bytes that tell what a file is
_CUE_TIMES = rb"(?:\d+\n)?\d\d+:\d\d:\d\d[,.]\d{3} --> [\d:,.]+\n"


class OutputKind(NamedTuple):
    """A kind of output, and the start of a file by which a command knows its own earlier one."""

    name: str
    start: re.Pattern[bytes]


MODEL = OutputKind("an edgescene model", re.compile(rb"PK\x03\x04.{26}manifest\.json", re.DOTALL))
REPORT = OutputKind(
    "a report by edgescene",
    re.compile(rb'<!doctype html><html lang="en"><meta charset="utf-8"><meta http-equiv="Content-'),
)


def results_of(labels: Iterable[str]) -> OutputKind:
    """Return the kind for what `classify` writes with a model that has these labels.

    Subtitles have no heading, so ours are known by their text: these labels, or one ASCII word.
    """
    # Punctuation may have been escaped.
    texts = "|".join([r"[\w/-]+", *(re.sub(r"\W", ".{1,6}", label) for label in labels)])
    cue = _CUE_TIMES + rb"(?=(?:" + texts.encode() + rb")\n).*\n\n"
    starts = [
        rb"label +confidence +setting ",
        rb"source,start,end,label,confidence,setting,complete,roll\r?\n",
        rb'(\[\s*)?\{"source": .*"label": .*"confidence": |\[\]\n\Z',
        # Nothing but such cues, up to the end or through most of what is read.
        rb"(?:WEBVTT\n\n)?(?:" + cue + rb")*(?:\Z|(?<=(?s:.){3500}))",
        rb";FFMETADATA1\n(\[CHAPTER\]\nTIMEBASE=1/1000\n|\Z)",
        rb'\{\n "OTIO_SCHEMA": "Timeline.1",\n "name": "edgescene"',
        rb"TITLE: edgescene\n",
        REPORT.start.pattern,
    ]
    return OutputKind("edgescene's results", re.compile(b"|".join(starts)))


class Guard:
    """Says whether a file may be written.

    Args:
        inputs: what the command reads. These are never replaced, under any name or link.
        overwrite: the user's `--overwrite`, or None if the command has no such option.
    """

    def __init__(self, inputs: Iterable[Path] = (), overwrite: bool | None = None) -> None:
        self._inputs = {_file_id(path) for path in inputs if os.path.exists(path)}
        self._overwrite = overwrite

    def check(self, path: Path, kind: OutputKind | None = None) -> None:
        """Refuse `path` if a file is there, unless that is an earlier output of this `kind`.

        Pictures and videos have no `kind`, since ours cannot be told from a user's own.

        Raises:
            OverwriteError: if the file must stay.
        """
        if os.path.isdir(path):
            raise OverwriteError(f"{path}: a folder; give the name of a file")
        if not os.path.isfile(path):
            return  # nothing is there, or a pipe or device, which is written and not replaced
        if _file_id(path) in self._inputs:
            raise OverwriteError(f"{path}: an input would be overwritten; choose another name")
        if self._overwrite or _is_replaceable(path, kind):
            return
        what = f"is not {kind.name}, and" if kind else "exists already, and"
        other_way = "" if self._overwrite is None else ", or give --overwrite"
        raise OverwriteError(f"{path}: {what} would be overwritten; choose another name{other_way}")

    def free_name(self, path: Path) -> Path:
        """Return a name that we chose if it may be written, or else `name_2`, `name_3`, etc."""
        return next(filter(self._is_free, numbered_names(path)))

    def _is_free(self, path: Path) -> bool:
        if self._overwrite and os.path.isfile(path) and not path.is_symlink():
            return _file_id(path) not in self._inputs
        return not os.path.lexists(path)


def numbered_names(path: Path) -> Iterator[Path]:
    """Yield `path`, and then without end `name_2`, `name_3`, etc."""
    yield path
    yield from (path.with_stem(f"{path.stem}_{number}") for number in itertools.count(2))


def _is_replaceable(path: Path, kind: OutputKind | None) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(_START)
    except OSError as error:
        raise cannot_write(path, error) from error
    if start in (b"", b"\n"):
        return True  # as `mktemp` and `echo >` leave it
    return bool(kind and kind.start.match(start) and not has_media_name(path.resolve()))


def _file_id(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
