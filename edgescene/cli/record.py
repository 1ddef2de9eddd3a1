"""edgescene record"""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.footer import Footer
from edgescene.cli.messages import complain, wrong_usage
from edgescene.device import recording
from edgescene.errors import CameraError
from edgescene.outputs.text import for_terminal
from edgescene.sources.pace import Pace

_FPS = 2  # faster, a walk through one corner of the room would fill the count


def record(
    label: Annotated[str, typer.Argument(help="The name of the place that the camera is in.")],
    camera: options.Camera = False,
    source: options.Source = None,
    sample: options.Sample = False,
    data: Annotated[
        Path,
        typer.Option(metavar="FOLDER", readable=False, help="Where each label has its folder."),
    ] = Path("places"),
    count: Annotated[
        int, typer.Option(metavar="N", min=1, max=10_000, help="Stop after so many.")
    ] = 60,
    duration: Annotated[
        float,
        typer.Option(metavar="SECONDS", callback=options.positive, help="Or after this long."),
    ] = 60,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Collect varied pictures of one place for `export`, while you move the camera about."""
    try:
        recording.checked_label(label)
    except ValueError as error:
        wrong_usage(str(error))
    frames = options.live_frames(camera, source, sample, Pace(_FPS, duration))
    pictures = recording.record(frames, data, label, options.mount(rotate, flip, region, lens))
    saved: list[Path] = []
    with suppress(KeyboardInterrupt), Footer() as footer, closing(pictures):
        for path in pictures:
            saved.append(path)
            footer.status(f"{len(saved)} of {count} pictures; keep moving, or stop with Ctrl-C")
            if len(saved) == count:
                break
    if not saved:
        raise CameraError("every frame was blank; uncover the camera or turn a light on")
    folder = for_terminal(str(saved[0].parent))
    print(f"Saved {len(saved)} picture{'s' * (len(saved) > 1)} in {folder}")
    if len(saved) == 1 < count:
        complain("the view never changed, and `export` needs two; move the camera as you record")
