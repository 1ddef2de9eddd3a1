"""What each column of a label table means. A column that leaves a doubt is refused."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from edgescene.export.data.label_names import is_held_out, label_key

# docs/training-data.md lists these. Case, spaces and punctuation do not count.
_HEADINGS = {
    "path": "path file filename filepath source image picture video imagepath videopath videourl",
    "label": "label class choice category scene place room",
    "start": "start starts from begin in",
    "end": "end ends to stop finish out",
    "duration": "duration",
    "split": "split set subset",
    "unused": "id note notes comment comments"
    " annotationid annotator createdat updatedat leadtime agreement history",  # Label Studio's
}
_ROLES = {word: role for role, words in _HEADINGS.items() for word in words.split()}
_TIMES = ("start", "end", "duration")
_SURE_LABELS = ("class", "choice")  # the others could as well be one label's column
_TIME_HEADING = re.compile(
    rf"({'|'.join(word for word, role in _ROLES.items() if role in _TIMES)})"
    r"(?:time)?(?:(?:in)?(?:s|secs?|seconds?)|(?:hh?)?mm?ss)?"
)
_LIKE_A_TIME = re.compile(r"start|begin|finish|stop|duration|(?<![a-z])end")
_LIKE_A_LABEL = re.compile(r"label|class|categor|choice")
_NUMBER = re.compile(r"(?<!\w)\d")
_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")
_YES = frozenset(["1", "1.0", "1,0", "true", "yes", "y", "x"])
_NO = frozenset(["0", "0.0", "0,0", "false", "no", "n", ""])


class Columns(NamedTuple):
    """Positions in a row.

    Attributes:
        roles: of the path, and of any label, start, end, duration and split.
        one_hot: for a table with a 0/1 column for each label.
        unused: the headings of the other columns that hold anything.
    """

    roles: dict[str, int]
    one_hot: dict[int, str]
    unused: list[str]


class _Column(NamedTuple):
    at: int
    heading: str
    role: str | None
    values: set[str]

    def __str__(self) -> str:
        return repr(self.heading) if self.heading else f"number {self.at + 1}"

    @property
    def is_flags(self) -> bool:
        return bool(self.heading and self.values) and all(
            each.casefold() in _YES | _NO for each in self.values
        )


def role_of(heading: str) -> str | None:
    """Return what a heading stands for, if it is known. A time's unit must be seconds."""
    if time := _TIME_HEADING.fullmatch(_word(heading)):
        return _ROLES[time[1]]
    role = _ROLES.get(_word(re.sub(r"\(.*\)", "", heading)))
    return None if role in _TIMES else role


def is_set(cell: str) -> bool:
    """Whether a cell of a 0/1 column says yes."""
    return cell.casefold() in _YES


def is_label_studio(headings: Sequence[str]) -> bool:
    """Whether these are the headings of Label Studio's export, which always has an annotator."""
    return {"annotationid", "annotator"} <= set(map(_word, headings))


def columns_of(headings: Sequence[str], rows: Sequence[Sequence[str]], timed: bool) -> Columns:
    """Find the meaning of each column. `timed` says whether the table lists any video.

    Raises:
        ValueError: naming a column that could hold times or labels, but is not understood.
    """
    columns = []
    for at, heading in enumerate(headings):
        role = "unused" if (at, heading) == (0, "") else role_of(heading)  # pandas's row numbers
        values = {row[at] for row in rows if at < len(row) and row[at]}
        if role == "split" and not (values and _word(heading) == "split"):
            role = role if any(is_held_out(each) is not None for each in values) else None
        elif role is None and set(map(is_held_out, values)) == {False, True}:
            role = "split"
        columns.append(_Column(at, heading, role, values))
    one_hot = [] if is_label_studio(headings) else _one_hot(columns, timed)
    columns = [each for each in columns if each not in one_hot]
    unknown = [each for each in columns if each.role is None and each.values]
    roles: dict[str, _Column] = {}
    for column in columns:
        if column.role is None or column.role == "unused":
            continue
        if (other := roles.setdefault(column.role, column)) is not column:
            raise ValueError(
                f"two columns may be the {column.role}, {other} and {column}; remove one"
            )
    if is_label_studio(headings) and "label" not in roles and len(unknown) == 1:
        roles["label"] = unknown.pop()  # it has the name that the project gave its choices
    if "path" not in roles or not (one_hot or "label" in roles):
        raise ValueError(
            f"no columns called path and label, among {', '.join(map(str, columns))}; rename them"
        )
    if not one_hot:
        _check_label(roles["label"], unknown)
    for column in unknown:
        _check_unknown(column, roles, timed)
    _check_commas([value for role in _TIMES if role in roles for value in roles[role].values])
    return Columns(
        {role: column.at for role, column in roles.items()},
        {column.at: column.heading for column in one_hot},
        [str(each) for each in columns if each.values and each not in roles.values()],
    )


def _word(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _one_hot(columns: list[_Column], timed: bool) -> list[_Column]:
    """By their values, since a label may be called `room`, `video` or `out`."""
    if any(
        each.role == "label" and (_word(each.heading) == "label" or not each.is_flags)
        for each in columns
    ):
        return []
    flags = [
        each for each in columns if each.is_flags and not (timed and _word(each.heading) in _TIMES)
    ]
    return flags if len(flags) > 1 else []


def _check_label(label: _Column, unknown: list[_Column]) -> None:
    heading = _word(label.heading)
    if label.role != "label" or heading == "label":
        return
    if heading in _SURE_LABELS and not (label.is_flags and unknown):
        return
    if label.is_flags:
        raise ValueError(
            f"the column {label} says only yes or no; call it label if those are the labels, or"
            " give each label such a column"
        )
    if unknown:
        raise ValueError(
            f"the labels could be in the column {label} or {unknown[0]}; call the right one label"
        )


def _check_commas(times: list[str]) -> None:
    """`1,200` has a decimal comma only if another time shows that the table uses them."""
    with_commas = sorted(each for each in times if "," in each)
    if with_commas and all(map(_THOUSANDS.fullmatch, with_commas)):
        time = with_commas[0]
        raise ValueError(
            f"the time {time!r} is in doubt; write {time.replace(',', '')} or"
            f" {time.replace(',', '.')}"
        )


def _check_unknown(column: _Column, roles: dict[str, _Column], timed: bool) -> None:
    heading, spare = column.heading.casefold(), "or call it notes if it is to be left out"
    lacks_times = "start" not in roles or not {"end", "duration"} & roles.keys()
    if timed and (
        _LIKE_A_TIME.search(heading) or (lacks_times and any(map(_NUMBER.search, column.values)))
    ):
        raise ValueError(
            f"the column {column} may hold times; call them start and end and write seconds, m:ss"
            f" or h:mm:ss, {spare}"
        )
    if "label" in roles:
        names = {label_key(each) for each in roles["label"].values if not each.isdigit()}
        could_be_labels = any(label_key(each) in names for each in column.values)
    else:  # it may be a 0/1 column with a slip in it, or the labels beside columns of other facts
        could_be_labels = True
    if could_be_labels or _LIKE_A_LABEL.search(heading):
        raise ValueError(
            f"the column {column} may hold labels too; keep one column of labels, or only 0 and 1"
            f" in a column for each, {spare}"
        )
