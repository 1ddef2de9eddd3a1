"""edgescene classify"""

import logging
import os
import unicodedata
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgescene.batch.destination import destination
from edgescene.batch.inputs import Inputs, inputs_of
from edgescene.batch.job import Job, Outcome
from edgescene.batch.journal import Journal
from edgescene.batch.local import run_here
from edgescene.batch.thumbnails import thumbnail_frames
from edgescene.cli import options
from edgescene.cli.footer import Footer, erase
from edgescene.cli.messages import print_error, wrong_usage
from edgescene.errors import needing_extra
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model, opened_model
from edgescene.model.prediction import UNKNOWN
from edgescene.outputs.formats import FOR_ONE_VIDEO, Format, format_for, writing
from edgescene.overwrite import RESULTS, Guard
from edgescene.sources.discovery import has_image_name, is_still
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE
from edgescene.util.parallel import cores
from edgescene.util.suggest import nearest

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
    overwrite: options.Overwrite = False,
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
    track: options.Track = None,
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
    mount, model_file = options.mount(rotate, flip, region, lens), model_file or BUILTIN
    for_videos = {
        "--min-scene": min_scene is not None,
        "--track": track,
        "--exhaustive": exhaustive,
    }
    min_scene = DEFAULT_MIN_SCENE if min_scene is None else min_scene
    with ExitStack() as opened:
        inputs = opened.enter_context(inputs_of(paths))
        opened.enter_context(_naming_standard_input(inputs))
        files = inputs.files
        guard = Guard([*files, model_file, *filter(None, [lens])], overwrite)
        if output:
            guard.check(output, RESULTS)
        format = format or format_for(output)
        _check_usage(inputs, format, scheduler, threads)
        videos = (
            _video_outputs(files, output, split, annotate, guard) if split or annotate else None
        )
        archive = read_archive(model_file)
        job = Job(archive, normalize, mount, min_scene, video_fps, track, exhaustive)
        model = opened_model(job.archive, model_file, 1, normalize, mount)
        wanted = _labels(only, model)

        stream, journal = opened.enter_context(destination(output, job))
        footer = opened.enter_context(Footer(delay=1))
        frames = partial(thumbnail_frames, job, inputs)
        write = opened.enter_context(writing(format, stream, model, frames))
        progress = partial(footer.progress, "Classifying")
        outcomes = _outcomes(job, model, files, threads or cores(), scheduler, journal, progress)
        opened.enter_context(closing(outcomes))

        failed, pictures = False, 0
        rates: set[float] = set()  # of the videos
        for path in inputs.found:
            records, fault = next(outcomes) if isinstance(path, Path) else ([], str(path))
            kept = [record for record in records if record["label"] in wanted]
            for record in kept:
                if stream.isatty():
                    erase()
                write(record | {"source": inputs.named(record["source"])})
            if records and "start" not in records[0]:
                pictures += 1
            elif records and isinstance(path, Path):
                rates.add(records[0]["fps"])
                if videos and kept:
                    videos.write(job, path, kept, partial(footer.progress, "Writing video"))
                elif videos:
                    print_error(
                        inputs.named(f"{path}: no video is written, as --only leaves no scene")
                    )
            if fault:
                print_error(inputs.named(fault))
            failed = failed or bool(fault)

        if journal.reused:
            print_error(f"resumed: {journal.reused} of the {len(files)} files were already done")
        if pictures and (videos or format == Format.otio):
            what = "--split and --annotate take" if videos else "an editor's timeline takes"
            print_error(f"{what} only videos, and not the pictures ({pictures})")
        if pictures and not rates and (unused := [name for name in for_videos if for_videos[name]]):
            print_error(f"{', '.join(unused)} had no effect, as there is no video")
        if video_fps and (pictures or rates) and video_fps not in rates:
            print_error("--video-fps had no effect, as it is only for videos without timestamps")
        if inputs.passed_over:
            print_error(inputs.passed_over)
        if not (pictures or rates):
            raise typer.Exit(1)  # from within, so that an earlier output file stays
    raise typer.Exit(failed)


@contextmanager
def _naming_standard_input(inputs: Inputs) -> Iterator[None]:
    """The library's warnings know it only by the name of its copy."""

    def renamed(record: logging.LogRecord) -> bool:
        record.msg, record.args = inputs.named(record.getMessage()), ()
        return True

    with ExitStack() as added:
        for handler in logging.getLogger("edgescene").handlers:
            handler.addFilter(renamed)
            added.callback(handler.removeFilter, renamed)
        yield


def _check_usage(
    inputs: Inputs, format: Format, scheduler: str | None, threads: int | None
) -> None:
    if format in FOR_ONE_VIDEO and (len(inputs.found) != 1 or any(map(is_still, inputs.files))):
        wrong_usage(f"{format} describes one video; give just one, or choose csv, jsonl or html")
    if format == Format.otio and inputs.files and all(map(is_still, inputs.files)):
        wrong_usage("otio describes videos, and there is none; choose csv, jsonl or html")
    if inputs.piped and (scheduler or format == Format.otio):
        wrong_usage("a cluster or an editor cannot find standard input; save it as a file")
    if scheduler and threads:
        print_error("--threads has no effect with --scheduler, whose workers set their own")


def _video_outputs(
    files: list[Path], output: Path | None, split: Path | None, annotate: Path | None, guard: Guard
) -> "VideoOutputs":
    from edgescene.batch.videos import VideoOutputs  # FFmpeg is slow to load

    videos = [each for each in files if not is_still(each)]
    if files and not videos:
        wrong_usage(f"{'--split' if split else '--annotate'} takes videos, and there is none")
    if output and os.path.realpath(output) in map(
        os.path.realpath, filter(None, [split, annotate])
    ):
        wrong_usage(f"{output}: given for both the results and the videos; choose two names")
    return VideoOutputs(videos, split, annotate, guard)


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
