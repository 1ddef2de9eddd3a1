"""The choices of `classify --format`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TextIO

from edgescene.model.model import Model
from edgescene.outputs.editors import write_otio
from edgescene.outputs.records import Record
from edgescene.outputs.subtitles import chapters_writer, srt_writer, vtt_writer
from edgescene.outputs.table import files_table
from edgescene.outputs.writers import Writer, csv_writer, jsonl_writer


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"
    srt = "srt"
    vtt = "vtt"
    chapters = "chapters"
    otio = "otio"
    html = "html"


BY_SUFFIX = {f".{each}": each for each in Format} | {
    ".ndjson": Format.jsonl,
    ".ffmeta": Format.chapters,
}
FOR_ONE_VIDEO = (Format.srt, Format.vtt, Format.chapters)
_ROW_BY_ROW = {
    Format.jsonl: jsonl_writer,
    Format.csv: csv_writer,
    Format.srt: srt_writer,
    Format.vtt: vtt_writer,
    Format.chapters: chapters_writer,
}


@contextmanager
def writing(format: Format, stream: TextIO, model: Model) -> Iterator[Writer]:
    if format == Format.table:
        yield files_table(stream, model.labels)
    elif format in _ROW_BY_ROW:
        yield _ROW_BY_ROW[format](stream)
    else:
        records: list[Record] = []
        yield records.append
        if format == Format.otio:
            write_otio(stream, records)
        else:
            from edgescene.outputs.report import write_report  # FFmpeg is slow to load

            write_report(stream, records, model.mount)
