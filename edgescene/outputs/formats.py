"""The choices of `classify --format`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TextIO

from edgescene.core.frame import Frame
from edgescene.errors import SettingsError
from edgescene.model.model import Model
from edgescene.outputs.otio import write_otio
from edgescene.outputs.records import Record
from edgescene.outputs.report import write_report
from edgescene.outputs.subtitles import chapters_writer, srt_writer, vtt_writer
from edgescene.outputs.table import files_table
from edgescene.outputs.writers import Writer, csv_writer, jsonl_writer, write_json


class Format(StrEnum):
    table = "table"
    json = "json"
    jsonl = "jsonl"
    csv = "csv"
    srt = "srt"
    vtt = "vtt"
    chapters = "chapters"
    otio = "otio"
    html = "html"


_BY_SUFFIX = {f".{each}": each for each in Format} | {
    ".ndjson": Format.jsonl,
    ".ffmeta": Format.chapters,
    ".htm": Format.html,
    **dict.fromkeys(("", ".txt", ".log"), Format.table),
}
FOR_ONE_VIDEO = (Format.srt, Format.vtt, Format.chapters)
_ROW_BY_ROW = {
    Format.jsonl: jsonl_writer,
    Format.csv: csv_writer,
    Format.srt: srt_writer,
    Format.vtt: vtt_writer,
    Format.chapters: chapters_writer,
}


def format_for(output: Path | None) -> Format:
    """The format that a file's name implies, or `SettingsError` if it implies none."""
    suffix = output.suffix.lower() if output else ""
    if suffix not in _BY_SUFFIX:
        raise SettingsError(
            f"{output}: edgescene writes no {suffix} files; end the name in .txt, .csv, .json,"
            " .jsonl, .html, .srt, .vtt, .ffmeta or .otio, or give --format"
        )
    return _BY_SUFFIX[suffix]


@contextmanager
def writing(
    format: Format,
    stream: TextIO,
    model: Model,
    frames: Callable[[list[Record]], Iterator[Frame | None]],
) -> Iterator[Writer]:
    """A function that writes one record. `frames` gives a report its thumbnails."""
    if format == Format.table:
        yield files_table(stream, model.labels)
    elif format in _ROW_BY_ROW:
        yield _ROW_BY_ROW[format](stream)
    else:
        records: list[Record] = []
        yield records.append
        if format == Format.json:
            write_json(stream, records)
        elif format == Format.otio:
            write_otio(stream, records)
        else:
            write_report(stream, records, frames)
