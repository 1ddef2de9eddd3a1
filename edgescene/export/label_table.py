"""A CSV of path and label, with optional start and end, in the ways that spreadsheets save one."""

import csv
import io
import math
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import InputError
from edgescene.sources.text import read_text

_DELIMITERS = ",;\t|"
_HEADINGS = {
    "path": ("path", "file", "filename", "filepath", "source", "image", "picture", "video"),
    "label": ("label", "class", "category", "scene", "place", "room"),
    "start": ("start", "starttime", "starts", "from", "begin"),
    "end": ("end", "endtime", "ends", "to", "stop"),
}
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+|\d[.,]\d+[eE][+-]?\d\d?)\s*s?")


class Row(NamedTuple):
    path: Path
    label: str
    start: float
    end: float


Line = tuple[int, list[str]]


def read_label_table(path: Path) -> list[Row]:
    """Paths count from the table's folder. Without headings, the columns are those of `Row`."""
    text = read_text(path)
    try:
        readings = [list(_lines(text, delimiter)) for delimiter in _DELIMITERS]
    except csv.Error as error:
        raise InputError(f"{path}: not a table ({error}); save it as CSV") from error
    columns, width, lines = _columns(path, readings)
    rows = []
    spellings: dict[str, str] = {}
    for number, cells in lines:
        try:
            if any(cells[width:]):
                raise ValueError(
                    "it has more cells than there are columns; quote a comma in a cell"
                )
            row = _row(
                path.parent, {name: "".join(cells[at : at + 1]) for name, at in columns.items()}
            )
            if spellings.setdefault(row.label.casefold(), row.label) != row.label:
                raise ValueError(
                    f"the label {row.label!r} was {spellings[row.label.casefold()]!r} before;"
                    " spell it one way"
                )
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        rows.append(row)
    return rows


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if any(cells := [cell.strip().strip("\0") for cell in cells]):
            yield reader.line_num, cells


def _columns(path: Path, readings: list[list[Line]]) -> tuple[dict[str, int], int, list[Line]]:
    """The right delimiter is the one that reveals the headings, or a file in the first cell."""
    for lines in readings:
        for index, (number, cells) in enumerate(lines[:20]):
            words = [re.sub(r"\(.*\)|[^a-z]", "", cell.lower()) for cell in cells]
            found = {
                name: [at for at, word in enumerate(words) if word in known]
                for name, known in _HEADINGS.items()
            }
            if found["path"] and found["label"]:
                for name, places in found.items():
                    if len(places) > 1:
                        raise InputError(
                            f"{path}, line {number}: two columns may be the {name}; remove one"
                        )
                below = [line for line in lines[index + 1 :] if line[1] != cells]
                return (
                    {name: places[0] for name, places in found.items() if places},
                    len(cells),
                    below,
                )
    for lines in readings:
        if (
            lines
            and len(first := lines[0][1]) > 1
            and os.path.exists(_located(path.parent, first[0]))
        ):
            return {name: at for at, name in enumerate(Row._fields)}, len(Row._fields), lines
    raise InputError(
        f"{path}: no columns called path and label; save it as CSV with the headings"
        " path,label,start,end"
    )


def _row(folder: Path, cells: dict[str, str]) -> Row:
    for name in ("path", "label"):
        if not cells[name]:
            raise ValueError(f"the {name} is missing; fill it in or delete the row")
    start, end = _seconds(cells.get("start"), 0.0), _seconds(cells.get("end"), math.inf)
    if end <= start:
        raise ValueError(f"it ends at {end:g} s, which is not after its start at {start:g} s")
    return Row(_located(folder, cells["path"]), " ".join(cells["label"].split()), start, end)


def _located(folder: Path, text: str) -> Path:
    """As written if that exists, or else as Windows or macOS would have spelt it."""
    slashed = text.replace("\\", "/")
    spellings = (text, slashed, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    return next(
        (folder / each for each in spellings if os.path.exists(folder / each)), folder / text
    )


def _seconds(text: str | None, default: float) -> float:
    if not text:
        return default
    if not (time := _TIME.fullmatch(text)):
        raise ValueError(f"{text!r} is not a time; write seconds (90.5), m:ss or h:mm:ss")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in time.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
