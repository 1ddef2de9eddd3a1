"""The `normalize` command: save what the network would see."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.footer import Footer
from edgescene.cli.messages import print_error, wrong_usage
from edgescene.errors import InputError
from edgescene.model.model import load
from edgescene.overwrite import Guard
from edgescene.sources.discovery import PassedOver, find_media, has_media_name, is_still
from edgescene.util.atomic import make_folder


def normalize(
    source: Annotated[Path, options.path_argument("INPUT", "A picture, a video or a folder.")],
    output: Annotated[Path, options.path_argument("OUTPUT", "A file, or a folder.")],
    method: Annotated[
        str | None,
        typer.Option(
            "--method",
            metavar="METHOD",
            callback=options.method,
            help=f"{options.METHODS}. The default is auto.",
        ),
    ] = None,
    sheet: Annotated[
        bool, typer.Option("--sheet", help="Write a contact sheet of the input and its views.")
    ] = False,
    size: Annotated[
        int | None,
        typer.Option(metavar="PIXELS", min=2, max=4096, help="Of the longer side, or of a tile."),
    ] = None,
    video_fps: options.VideoFps = None,
    track: options.Track = None,
    overwrite: options.Overwrite = False,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Undo tilt and distortion, and save what the network would see."""
    # FFmpeg is slow to load.
    from edgescene.batch.normalizing import NormalizedWriter, check_name, output_name

    found = find_media(source, passed_over := PassedOver())
    files = [path for path in found if isinstance(path, Path)]
    targets = [output] * len(files)
    if os.path.isdir(source) and has_media_name(output) and not os.path.isdir(output):
        wrong_usage(f"{output}: a file's name; give a folder, as the input is one")
    if os.path.isdir(source) or os.path.isdir(output):
        top = source if os.path.isdir(source) else source.parent
        targets = [output / file.parent.relative_to(top) / output_name(file) for file in files]
    guard = Guard([*files, *filter(None, [lens])], overwrite)
    for target, count in Counter(targets).items():
        guard.check(target)
        if count > 1:
            wrong_usage(f"{target}: two inputs would both be written here; rename one")
    if targets == [output] and os.path.isfile(source):
        check_name(source, output)
    if (video_fps or track) and all(map(is_still, files)):
        print_error(f"{'--track' if track else '--video-fps'} has no effect, as there is no video")

    model = load(normalize=method, mount=options.mount(rotate, flip, region, lens))
    writer = NormalizedWriter(model, sheet, size, video_fps, track)
    errors = [entry for entry in found if isinstance(entry, InputError)]
    for unusable in errors:
        print_error(unusable)
    with Footer(delay=1) as footer:
        for done, (file, target) in enumerate(zip(files, targets, strict=True)):

            def progress(share: float, done: int = done) -> None:
                footer.progress("Normalizing", (done + share) / len(files))

            try:
                make_folder(target.parent)
                writer.write(file, target, progress)
            except InputError as error:
                print_error(error)
                errors.append(error)
            progress(1)
    if passed_over:
        print_error(passed_over)
    raise typer.Exit(bool(errors))
