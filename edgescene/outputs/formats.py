"""The choices of `classify --format`."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TextIO

from edgescene.errors import SettingsError
from edgescene.outputs.records import write_csv, write_json, write_jsonl
from edgescene.outputs.report import Context, write_report
from edgescene.outputs.results import Result, VideoResult
from edgescene.outputs.subtitles import write_chapters, write_srt, write_vtt
from edgescene.outputs.table import write_table


class Format(StrEnum):
    """A format in which results can be written."""

    table = "table"
    json = "json"
    jsonl = "jsonl"
    csv = "csv"
    srt = "srt"
    vtt = "vtt"
    chapters = "chapters"
    otio = "otio"
    edl = "edl"
    html = "html"


_BY_SUFFIX = {f".{name}": name for name in Format} | {
    ".ndjson": Format.jsonl,
    ".ffmeta": Format.chapters,
    ".htm": Format.html,
    **dict.fromkeys(("", ".txt", ".log"), Format.table),
}
FOR_ONE_VIDEO = {Format.srt: write_srt, Format.vtt: write_vtt, Format.chapters: write_chapters}
FOR_EDITORS = (Format.otio, Format.edl)
_AS_RECORDS = {Format.json: write_json, Format.jsonl: write_jsonl, Format.csv: write_csv}


def format_for(output: Path | None) -> Format:
    """Return the format that a file's name implies, or raise `SettingsError`."""
    suffix = output.suffix.lower() if output else ""
    if suffix not in _BY_SUFFIX:
        raise SettingsError(
            f"{output}: edgescene writes no {suffix} files; end the name in .txt, .csv, .json,"
            " .jsonl, .html, .srt, .vtt, .ffmeta, .otio or .edl, or give --format"
        )
    return _BY_SUFFIX[suffix]


def write_results(
    format: Format,
    stream: TextIO,
    results: Iterable[Result],
    labels: Iterable[str],
    context: Context,
) -> None:
    """Write results as they come, where the format allows it.

    A table needs the model's `labels`, and a report its `context`.
    """
    videos = (result for result in results if isinstance(result, VideoResult))
    if format == Format.table:
        write_table(stream, results, labels)
    elif format == Format.html:
        write_report(stream, list(results), context)
    elif format in FOR_EDITORS:
        from edgescene.outputs.editors import write_edl, write_otio  # FFmpeg is slow to load

        (write_otio if format == Format.otio else write_edl)(stream, videos)
    elif format in FOR_ONE_VIDEO:
        FOR_ONE_VIDEO[format](stream, (segment for video in videos for segment in video.segments))
    else:
        _AS_RECORDS[format](stream, results)
