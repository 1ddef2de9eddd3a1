"""edgescene classify"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TextIO

import typer

from edgescene.atomic import replacing
from edgescene.cli import options
from edgescene.cli.footer import Footer, erase
from edgescene.cli.messages import complain
from edgescene.errors import InputError
from edgescene.model.archive import BUILTIN
from edgescene.model.model import Model, load
from edgescene.outputs.records import Record, image_record, segment_record
from edgescene.outputs.table import files_table
from edgescene.outputs.writers import Writer, csv_writer, jsonl_writer
from edgescene.sources.files import find_media, is_still
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"


_BY_SUFFIX = {".csv": Format.csv, ".jsonl": Format.jsonl, ".ndjson": Format.jsonl}


def classify(
    paths: Annotated[
        list[Path], typer.Argument(readable=False, help="Pictures, videos, and folders of them.")
    ],
    model_file: options.ModelFile = None,
    format: Annotated[
        Format | None, typer.Option(help="The default is table, or what --output's name implies.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="Write here, not to standard output."),
    ] = None,
    normalize: options.Normalize = None,
    threads: options.Threads = 1,
    min_scene: options.MinScene = DEFAULT_MIN_SCENE,
    video_fps: options.VideoFps = None,
) -> None:
    """Name the scene in each picture, and the scenes over time in each video."""
    found = [each for path in paths for each in find_media(path)]
    if output:
        files = [each for each in found if isinstance(each, Path)]
        options.protect_inputs(output, [*files, model_file or BUILTIN])
        format = format or _BY_SUFFIX.get(output.suffix.lower())
    model = load(model_file, threads, normalize=normalize)

    failed = wrote = False
    with ExitStack() as opened, Footer(delay=1) as footer:
        write = _writer(format, _open_output(output, opened), model)
        for done, path in enumerate(found):

            def progress(share: float, done: int = done) -> None:
                footer.progress("Classifying", (done + share) / len(found))

            try:
                for record in _records(model, path, min_scene, video_fps, progress):
                    if not output and sys.stdout.isatty():
                        erase()
                    write(record)
                    wrote = True
            except InputError as error:
                complain(error)
                failed = True
            progress(1)
        if not wrote:
            raise typer.Exit(1)  # from within, so that an earlier output file stays
    raise typer.Exit(failed)


def _records(
    model: Model,
    path: Path | InputError,
    min_scene: float,
    video_fps: float | None,
    progress: Callable[[float], None],
) -> Iterator[Record]:
    if isinstance(path, InputError):
        raise path
    if is_still(path):
        yield image_record(path, model.classify(path))
        return
    for segment in model.timeline(
        path, min_scene=min_scene, video_fps=video_fps, progress=progress
    ):
        yield segment_record(path, segment)


def _open_output(output: Path | None, opened: ExitStack) -> TextIO:
    if output is None:
        return sys.stdout
    draft = opened.enter_context(replacing(output))
    return opened.enter_context(draft.open("w", -1, "utf-8", "backslashreplace", newline=""))


def _writer(format: Format | None, stream: TextIO, model: Model) -> Writer:
    if format == Format.jsonl:
        return jsonl_writer(stream)
    if format == Format.csv:
        return csv_writer(stream)
    return files_table(stream, model.labels)
