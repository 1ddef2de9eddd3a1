"""The `classify` command: name the scenes in pictures and videos."""

from pathlib import Path
from typing import Annotated

import typer

from edgescene.batch.classifying import Batch
from edgescene.batch.inputs import inputs_of
from edgescene.batch.options import Options
from edgescene.cli import options
from edgescene.cli.footer import Footer, erase
from edgescene.model.archive import BUILTIN
from edgescene.outputs.formats import Format

_VIDEO, _LIBRARY = "Videos", "Photo libraries"


def classify(
    paths: Annotated[
        list[Path],
        options.path_argument(None, "Pictures, videos, folders, or - for standard input."),
    ],
    model_file: options.ModelFile = None,
    labels: options.Labels = None,
    min_confidence: options.MinConfidence = None,
    format: Annotated[
        Format | None,
        typer.Option(
            metavar="KIND",
            help=f"{', '.join(Format)}. The default is table, or what --output's name implies.",
        ),
    ] = None,
    output: Annotated[
        Path | None, options.path("FILE", "Write here. An interrupted run resumes.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Report only this label. Repeat it for more."),
    ] = None,
    overwrite: options.Overwrite = False,
    normalize: options.Normalize = None,
    threads: options.Threads = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
    ] = None,
    xmp: Annotated[
        bool,
        typer.Option(
            "--xmp",
            help="Write the label as a keyword in a sidecar, such as photo.jpg.xmp.",
            rich_help_panel=_LIBRARY,
        ),
    ] = False,
    sort: Annotated[
        Path | None,
        options.path("FOLDER", "Link or copy each file into its label's folder.", panel=_LIBRARY),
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
    shots: Annotated[
        bool,
        typer.Option("--shots", help="Also divide at each hard cut.", rich_help_panel=_VIDEO),
    ] = False,
    split: Annotated[
        Path | None, options.path("FOLDER", "Cut each scene into a clip.", panel=_VIDEO)
    ] = None,
    annotate: Annotated[
        Path | None,
        options.path("FILE|FOLDER", "Write a copy with the label drawn in.", panel=_VIDEO),
    ] = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Name the scene in each picture, and the scenes over time in each video."""
    given = Options(
        model_file=model_file or BUILTIN, mount=options.mount(rotate, flip, region, lens),
        choice=options.label_choice(labels, min_confidence),
        format=format, output=output, only=only, overwrite=overwrite, normalize=normalize,
        threads=threads, scheduler=scheduler, min_scene=min_scene, video_fps=video_fps, track=track,
        exhaustive=exhaustive, shots=shots, split=split, annotate=annotate, xmp=xmp, sort=sort,
    )  # fmt: skip
    with inputs_of(paths, sort) as inputs:
        batch = Batch(inputs, given)
        with Footer(delay=1) as footer:
            succeeded = batch.run(footer.progress, erase)
    raise typer.Exit(not succeeded)
