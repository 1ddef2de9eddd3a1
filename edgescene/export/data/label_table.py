"""A table of paths and labels, as spreadsheets, Roboflow and Label Studio save one."""

import csv
import io
import logging
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from edgescene.errors import InputError
from edgescene.export.data import label_studio
from edgescene.export.data.label_names import Spellings, is_held_out, means_no_label, tidy_label
from edgescene.export.data.source import Source
from edgescene.export.data.table_columns import (
    Columns,
    columns_of,
    is_label_studio,
    is_set,
    role_of,
)
from edgescene.sources.discovery import has_image_name, has_media_name
from edgescene.util.text_files import read_text

log = logging.getLogger(__name__)

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20  # the most that may stand above the headings
_WITHOUT_HEADINGS = ["path", "label", "start", "end"]
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+|\d[.,]\d+[eE][+-]?\d\d?)\s*s?")
_JSON_LIST_OR_OBJECT = re.compile(r"""[\[{]\s*["'{\[]""")
_FORMULA_ERROR = re.compile(r"#(N/?[AVDB]|[A-Z/0]+[!?])")  # #N/A, #REF!, and in other languages
_START_OF_A_ROW = re.compile(rf"\n([^\n{_DELIMITERS}]+)[{_DELIMITERS}]")

Line = tuple[str, list[str]]  # where it is, for messages, and its cells


def read_label_table(path: Path) -> list[Source]:
    """Read a source from each row. Paths count from the table's folder.

    Raises:
        InputError: naming the line or column whose meaning is in doubt.
    """
    (place, headings), *lines = _table(path)
    from_label_studio = is_label_studio(headings)
    originals = label_studio.originals_in(path.parent) if from_label_studio else None
    sources, unlabelled, spellings = [], [], Spellings()
    try:
        rows = [cells for _, cells in lines]
        columns = columns_of(headings, rows, timed=not all(map(_names_a_picture, rows)))
        for place, cells in lines:
            if any(cells[len(headings) :]):
                raise ValueError(
                    "it has more cells than there are columns; quote a comma in a cell"
                )
            if any(has_media_name(Path(name)) for name in _START_OF_A_ROW.findall(" ".join(cells))):
                raise ValueError("a quote here or above takes in the next rows; close or remove it")
            cells = cells + [""] * len(headings)
            label = _label(cells, columns)
            if means_no_label(label) or (not label and (from_label_studio or columns.one_hot)):
                unlabelled.append(place)
                continue
            named = {role: cells[at] for role, at in columns.roles.items()} | {"label": label}
            sources.append(_source(path.parent, named, originals))
            spellings.check(label)
    except ValueError as error:
        raise InputError(f"{path}, {place}: {error}") from error
    if columns.unused:
        log.warning("%s: these columns are not used: %s", path, ", ".join(columns.unused))
    if unlabelled:
        more = f" (and {len(unlabelled) - 1} more)" if unlabelled[1:] else ""
        log.warning("%s, %s%s: left out, as it has no label", path, unlabelled[0], more)
    return sources


def _table(path: Path) -> list[Line]:
    """The headings, and then the rows."""
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            headings, *rows = label_studio.json_rows(text)
            numbered = [(f"entry {number}", row) for number, row in enumerate(rows, 1)]
            return [("its fields", headings), *numbered]
        readings = [list(_lines(text, delimiter)) for delimiter in _DELIMITERS]
    except csv.Error as error:
        raise InputError(f"{path}: not a table ({error}); save it as CSV") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    return _from_headings(path, readings)


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if any(cells := [cell.strip().strip("\0") for cell in cells]):
            yield f"line {reader.line_num}", cells


def _from_headings(path: Path, readings: list[list[Line]]) -> list[Line]:
    """The right delimiter is the one that reveals the headings, or a file in the first cell."""

    def begins_with_a_file(cells: list[str]) -> bool:
        return len(cells) > 1 and bool(cells[0]) and os.path.exists(_located(path.parent, cells[0]))

    for wanted in ({"path", "label"}, {"path"}):
        for lines in readings:
            for index, (place, cells) in enumerate(lines[:_TITLE_ROWS]):
                if sum(map(bool, cells)) > 1 and wanted <= set(map(role_of, cells)):
                    if any(begins_with_a_file(above) for _, above in lines[:index]):
                        raise InputError(f"{path}, {place}: move these headings to the top")
                    return [(place, cells), *(each for each in lines[index:] if each[1] != cells)]
    for lines in readings:
        if lines and begins_with_a_file(lines[0][1]):
            return [(lines[0][0], _WITHOUT_HEADINGS), *lines]
    raise InputError(
        f"{path}: no columns called path and label; save it as CSV with the headings"
        " path,label,start,end"
    )


def _names_a_picture(cells: list[str]) -> bool:
    return any(has_image_name(Path(cell)) for cell in cells)


def _label(cells: list[str], columns: Columns) -> str:
    if columns.one_hot:
        labels = [name for at, name in columns.one_hot.items() if is_set(cells[at])]
        if len(labels) > 1:
            raise ValueError(f"it is both {labels[0]!r} and {labels[1]!r}; keep one label")
        return tidy_label("".join(labels))
    label = cells[columns.roles["label"]]
    if _JSON_LIST_OR_OBJECT.match(label):
        raise ValueError("its label is a list, or a region; give each row one plain label")
    if _FORMULA_ERROR.fullmatch(label):
        raise ValueError(f"its label is {label}, a formula's error; fill it in or delete the row")
    return tidy_label(label)


def _source(folder: Path, cells: dict[str, str], originals: dict[str, str] | None) -> Source:
    """`originals` is None unless the table is Label Studio's."""
    for name in ("path", "label"):
        if not cells[name]:
            raise ValueError(f"the {name} is missing; fill it in or delete the row")
    if originals is not None:
        names = label_studio.local_names(cells["path"], originals)
        file = _first_there(_located(folder, each) for each in [*names, cells["path"]])
    elif "://" in cells["path"]:
        raise ValueError("its path is a web address; download the file, and give its path")
    else:
        file = _located(folder, cells["path"])
    start, end = _times(cells)
    if has_image_name(file) and (start, end) != (0, math.inf):
        raise ValueError("a picture has no start or end; leave them empty, or add headings")
    held_out = is_held_out(cells.get("split", "train"))
    if held_out is None:
        raise ValueError(f"its split is {cells['split']!r}; write train, valid or test")
    return Source(file, cells["label"], start, end, held_out)


def _times(cells: dict[str, str]) -> tuple[float, float]:
    start = _seconds(cells.get("start"), 0.0)
    by_duration = start + _seconds(cells.get("duration"), math.inf)
    end = _seconds(cells.get("end"), by_duration)
    if end <= start:
        raise ValueError(f"it ends at {end:g} s, which is not after its start at {start:g} s")
    if 1 < abs(end - by_duration) < math.inf:
        raise ValueError("its duration is not the time from its start to its end; remove one")
    return start, end


def _located(folder: Path, text: str) -> Path:
    """As written if that exists, or else as Windows or macOS would have spelt it."""
    slashed = text.replace("\\", "/")
    spellings = (text, slashed, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    return _first_there(folder / each for each in spellings)


def _first_there(paths: Iterable[Path]) -> Path:
    """The first that exists, or else the first of all, to be reported as missing."""
    tried = []
    for path in paths:
        if os.path.exists(path):
            return path
        tried.append(path)
    return tried[0]


def _seconds(text: str | None, default: float) -> float:
    if not text:
        return default
    if not (time := _TIME.fullmatch(text)):
        raise ValueError(f"{text!r} is not a time; write seconds (90.5), m:ss or h:mm:ss")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in time.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
