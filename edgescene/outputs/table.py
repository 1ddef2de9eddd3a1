"""Tables for people. Widths are fixed beforehand, so that each row can appear when it is known."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TextIO

from edgescene.model.prediction import UNKNOWN
from edgescene.outputs.records import Record
from edgescene.outputs.writers import Writer
from edgescene.util.escape import for_terminal


class _Column(NamedTuple):
    heading: str
    width: int
    cell: Callable[[Record], str]


def files_table(stream: TextIO, labels: Iterable[str]) -> Writer:
    return _table(stream, [*_answer_columns(labels), _Column("source", 0, _place)])


def live_table(stream: TextIO, labels: Iterable[str]) -> Writer:
    return _table(
        stream,
        [
            _Column("time", 21, lambda record: record["time"][:21].replace("T", " ")),
            *_answer_columns(labels),
            _Column("previous", 0, lambda record: record["previous"] or "-"),
        ],
    )


def _answer_columns(labels: Iterable[str]) -> list[_Column]:
    widest = max(len(label) for label in (*labels, UNKNOWN))
    return [
        _Column("label", widest, lambda record: record["label"] or "offline"),
        _Column("confidence", 10, lambda record: _percent(record["confidence"]).rjust(10)),
        _Column("setting", 7, lambda record: record["setting"] or "-"),
    ]


def _table(stream: TextIO, columns: list[_Column]) -> Writer:
    # The heading waits for the first row, so that a run which only fails prints only its error.
    unprinted = [[column.heading for column in columns]]

    def write(record: Record) -> None:
        unprinted.append([for_terminal(column.cell(record)) for column in columns])
        for cells in unprinted:
            padded = (cell.ljust(each.width) for cell, each in zip(cells, columns, strict=True))
            print(*padded, sep="  ", file=stream, flush=True)
        unprinted.clear()

    return write


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _place(record: Record) -> str:
    if "start" not in record:
        return str(record["source"])
    note = "" if record["complete"] else " (incomplete)"
    return f"{record['source']}  {clock(record['start'])} to {clock(record['end'])}{note}"


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{tenths / 10:04.1f}"
