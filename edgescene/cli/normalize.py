"""edgescene normalize"""

import os
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.footer import Footer
from edgescene.cli.messages import complain, wrong_usage
from edgescene.errors import InputError
from edgescene.model.model import load
from edgescene.sources.files import find_media


def normalize(
    source: Annotated[
        Path,
        typer.Argument(metavar="INPUT", readable=False, help="A picture, a video or a folder."),
    ],
    output: Annotated[
        Path, typer.Argument(metavar="OUTPUT", readable=False, help="A file, or a folder.")
    ],
    method: Annotated[
        options.Method | None,
        typer.Option("--method", metavar="METHOD", help=f"{options.METHODS}. The default is auto."),
    ] = None,
    sheet: Annotated[
        bool, typer.Option("--sheet", help="Write a contact sheet of the input and its views.")
    ] = False,
    size: Annotated[
        int | None, typer.Option(metavar="PIXELS", min=2, max=4096, help="Of the longer side.")
    ] = None,
    video_fps: options.VideoFps = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Undo tilt and distortion, and save what the network would see."""
    from edgescene.outputs.normalized import Normalized, output_name  # FFmpeg is slow to load

    found = find_media(source)
    files = [each for each in found if isinstance(each, Path)]
    targets = [output] * len(files)
    if os.path.isdir(source) or os.path.isdir(output):
        top = source if os.path.isdir(source) else source.parent
        targets = [output / each.parent.relative_to(top) / output_name(each) for each in files]
    if {_identity(each) for each in files} & {_identity(each) for each in targets} - {None}:
        wrong_usage(f"{output}: an input would be overwritten; choose another place")

    model = load(normalize=method, mount=options.mount(rotate, flip, region, lens))
    normalized = Normalized(model, sheet, size)
    faults = [each for each in found if isinstance(each, InputError)]
    for fault in faults:
        complain(fault)
    with Footer(delay=1) as footer:
        for done, (file, target) in enumerate(zip(files, targets, strict=True)):

            def progress(share: float, done: int = done) -> None:
                footer.progress("Normalizing", (done + share) / len(files))

            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                normalized.write(file, target, video_fps, progress)
            except InputError as error:
                complain(error)
                faults.append(error)
            progress(1)
    raise typer.Exit(bool(faults))


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_dev, path.stat().st_ino) if os.path.exists(path) else None
