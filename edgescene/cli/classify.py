"""edgescene classify"""

import unicodedata
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgescene.batch.destination import destination
from edgescene.batch.inputs import Inputs, inputs_of
from edgescene.batch.job import Job, Outcome
from edgescene.batch.journal import Journal
from edgescene.batch.local import run_here
from edgescene.cli import options
from edgescene.cli.footer import Footer, erase
from edgescene.cli.messages import complain, wrong_usage
from edgescene.errors import needing_extra
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model, opened_model
from edgescene.model.prediction import UNKNOWN
from edgescene.normalize.mount import Mount
from edgescene.outputs.formats import BY_SUFFIX, FOR_ONE_VIDEO, Format, writing
from edgescene.parallel import cores
from edgescene.sources.files import has_image_name, is_still
from edgescene.sources.toml import nearest
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE

if TYPE_CHECKING:
    from edgescene.batch.videos import VideoOutputs

_VIDEO = "Videos"
_WORTH_PROCESSES = 2000  # pictures


def classify(
    paths: Annotated[
        list[Path],
        typer.Argument(readable=False, help="Pictures, videos, folders, or - for standard input."),
    ],
    model_file: options.ModelFile = None,
    format: Annotated[
        Format | None,
        typer.Option(
            metavar="KIND",
            help=f"{', '.join(Format)}. The default is table, or what --output's name implies.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", readable=False, help="Write here. An interrupted run resumes."
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Report only this label. Repeat it for more."),
    ] = None,
    normalize: options.Normalize = None,
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=256, help="The default is one for each core."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
    ] = None,
    min_scene: options.MinScene = None,
    video_fps: options.VideoFps = None,
    exhaustive: Annotated[
        bool,
        typer.Option(
            "--exhaustive",
            help="Decode every frame, which finds any damage.",
            rich_help_panel=_VIDEO,
        ),
    ] = False,
    split: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            readable=False,
            help="Cut each scene into a clip.",
            rich_help_panel=_VIDEO,
        ),
    ] = None,
    annotate: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|FOLDER",
            readable=False,
            help="Write a copy with the label drawn in.",
            rich_help_panel=_VIDEO,
        ),
    ] = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Name the scene in each picture, and the scenes over time in each video."""
    format = format or BY_SUFFIX.get(output.suffix.lower() if output else "", Format.table)
    mount, threads = options.mount(rotate, flip, region, lens), threads or cores()
    min_scene = DEFAULT_MIN_SCENE if min_scene is None else min_scene
    model_file = model_file or BUILTIN
    with ExitStack() as opened:
        inputs = opened.enter_context(inputs_of(paths))
        _check_usage(inputs, format, scheduler)
        files = inputs.files
        if output:
            options.protect_inputs(output, [*files, model_file, *filter(None, [lens])])
        videos = _video_outputs(files, split, annotate, mount) if split or annotate else None
        job = Job(read_archive(model_file), normalize, mount, min_scene, video_fps, exhaustive)
        model = opened_model(job.archive, model_file, 1, normalize, mount)
        wanted = _labels(only, model)

        stream, journal = opened.enter_context(destination(output, job))
        footer = opened.enter_context(Footer(delay=1))
        write = opened.enter_context(writing(format, stream, model))
        progress = partial(footer.progress, "Classifying")
        outcomes = _outcomes(job, model, files, threads, scheduler, journal, progress)
        opened.enter_context(closing(outcomes))

        failed = answered = False
        for path in inputs.found:
            records, fault = next(outcomes) if isinstance(path, Path) else ([], str(path))
            kept = [record for record in records if record["label"] in wanted]
            is_nameless = path == inputs.piped and format != Format.html
            for record in kept:
                if stream.isatty():
                    erase()
                write(record | {"source": "-"} if is_nameless else record)
            if videos and isinstance(path, Path) and kept and "start" in kept[0]:
                videos.write(path, kept, partial(footer.progress, "Writing video"))
            if fault:
                complain(fault)
            failed, answered = failed or bool(fault), answered or bool(records)
        if journal.reused:
            complain(f"resumed: {journal.reused} of the {len(files)} files were already done")
        if not answered:
            raise typer.Exit(1)  # from within, so that an earlier output file stays
    raise typer.Exit(failed)


def _check_usage(inputs: Inputs, format: Format, scheduler: str | None) -> None:
    if format in FOR_ONE_VIDEO and (len(inputs.found) != 1 or any(map(is_still, inputs.files))):
        wrong_usage(f"{format} describes one video; give just one, or choose csv, jsonl or html")
    if inputs.piped and (scheduler or format == Format.otio):
        wrong_usage("a cluster or an editor cannot find standard input; save it as a file")


def _video_outputs(
    files: list[Path], split: Path | None, annotate: Path | None, mount: Mount
) -> "VideoOutputs":
    from edgescene.batch.videos import VideoOutputs  # FFmpeg is slow to load

    try:
        return VideoOutputs(files, split, annotate, mount)
    except ValueError as error:
        wrong_usage(str(error))


def _labels(only: list[str] | None, model: Model) -> set[str]:
    known = [*model.labels, UNKNOWN]
    wanted = {unicodedata.normalize("NFC", label) for label in only or known}
    for label in wanted - set(known):
        wrong_usage(f"the model has no label {label!r}; {nearest(label, known)}")
    return wanted


def _outcomes(
    job: Job,
    model: Model,
    files: list[Path],
    threads: int,
    scheduler: str | None,
    journal: Journal,
    progress: Callable[[float], None],
) -> Generator[Outcome, None, None]:
    if scheduler is not None:
        with needing_extra("--scheduler", "cluster"):
            from edgescene.batch.cluster import run_on_cluster
        return run_on_cluster(scheduler, job, files, journal, progress)
    if threads > 1 and len(files) >= _WORTH_PROCESSES and all(map(has_image_name, files)):
        from edgescene.batch.processes import run_in_processes  # multiprocessing is slow to load

        return run_in_processes(job, files, threads, journal, progress)
    return run_here(job, model, files, threads, journal, progress)
