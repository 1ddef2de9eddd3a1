"""Tables for people. Widths are fixed beforehand, so that each row can appear when it is known."""

from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

from edgescene.model.prediction import UNKNOWN, Segment
from edgescene.outputs.records import Record
from edgescene.outputs.results import PictureResult, Result
from edgescene.util.escape import for_terminal


def write_table(stream: TextIO, results: Iterable[Result], labels: Iterable[str]) -> None:
    """Write a row for each picture or segment. The model's `labels` set the first width."""
    write_row = _row_writer(stream, {**_scene_columns(labels), "source": 0})
    for result in results:
        if isinstance(result, PictureResult):
            write_row(*_scene_cells(result.label, result.confidence, result.setting), result.source)
            continue
        for segment in result.segments:
            note = "" if segment.complete else " (incomplete)"
            place = f"{result.source}  {format_span(segment)}{note}"
            write_row(*_scene_cells(segment.label, segment.confidence, segment.setting), place)


def live_table(
    stream: TextIO, labels: Iterable[str], names: Sequence[str] = ()
) -> Callable[[Record], None]:
    """Return a function that writes the record of an event or a frame as a row.

    If the watches have `names`, those get a column.
    """
    name = {"name": max(map(len, ("name", *names)))} if names else {}
    write_row = _row_writer(stream, {"time": 21, **name, **_scene_columns(labels), "previous": 0})
    return lambda record: write_row(
        record["time"][:21].replace("T", " "),
        *([record["name"]] if names else []),
        *_scene_cells(record["label"], record["confidence"], record["setting"]),
        record["previous"] or "-",
    )


def format_span(segment: Segment) -> str:
    """Return a segment's times, as in `0:03.0 to 1:12.5`."""
    return f"{format_time(segment.start)} to {format_time(segment.end)}"


def format_time(seconds: float) -> str:
    """Return seconds as a player shows them, to a tenth.

    >>> format_time(72.5), format_time(3600)
    ('1:12.5', '1:00:00.0')
    """
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{tenths / 10:04.1f}"


def _scene_columns(labels: Iterable[str]) -> dict[str, int]:
    return {"label": max(map(len, (*labels, UNKNOWN))), "confidence": 10, "setting": 7}


def _scene_cells(label: str | None, confidence: float | None, setting: str | None) -> list[str]:
    percent = "-" if confidence is None else f"{confidence:.0%}"
    return [label or "offline", percent.rjust(10), setting or "-"]


def _row_writer(stream: TextIO, widths: dict[str, int]) -> Callable[..., None]:
    # The heading waits for the first row, so that a run which only fails prints only its error.
    unprinted = [list(widths)]

    def write_row(*cells: str) -> None:
        for row in [*unprinted, [*map(for_terminal, cells)]]:
            print(*map(str.ljust, row, widths.values()), sep="  ", file=stream, flush=True)
        unprinted.clear()

    return write_row
