"""The `record` command: collect pictures of a place."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.footer import Footer
from edgescene.cli.messages import print_error
from edgescene.cli.settings import Settings, live_frames, with_options
from edgescene.device import recording
from edgescene.errors import CameraError
from edgescene.util.escape import for_terminal

_DATA = Path("places")
_FPS = 2  # faster, a walk through one corner of the room would fill the count


def record(
    label: Annotated[str, typer.Argument(help="The name of the place that the camera is in.")],
    camera: options.Camera = False,
    source: options.Source = None,
    source_ca: options.SourceCa = None,
    sample: options.Sample = False,
    data: Annotated[Path, options.path("FOLDER", "Where each label has its folder.")] = _DATA,
    count: Annotated[
        int, typer.Option(metavar="N", min=1, max=10_000, help="Stop after so many.")
    ] = 60,
    duration: Annotated[
        float,
        typer.Option(metavar="SECONDS", callback=options.positive, help="Or after this long."),
    ] = 60,
    video_fps: options.VideoFps = None,
    track: options.Track = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Collect varied pictures of one place for `export`, while you move the camera about."""
    recording.check_label(label)
    settings = Settings(camera=camera, source=source, sample=sample, fps=_FPS, duration=duration)
    settings = with_options(settings, source_ca=source_ca, video_fps=video_fps, track=track)
    frames = live_frames(settings)
    pictures = recording.record(frames, data, label, options.mount(rotate, flip, region, lens))
    saved: list[Path] = []
    try:
        with Footer() as footer, closing(pictures):
            for path in pictures:
                saved.append(path)
                footer.status(f"{len(saved)} of {count} pictures; keep moving, or stop with Ctrl-C")
                if len(saved) == count:
                    break
    except KeyboardInterrupt:
        if not saved:
            raise
    if not saved:
        raise CameraError("every frame was blank; uncover the camera or turn a light on")
    folder = for_terminal(str(saved[0].parent))
    print(f"Saved {len(saved)} picture{'s' * (len(saved) > 1)} in {folder}")
    if len(saved) == 1 < count:
        print_error("the view never changed, and `export` needs two; move the camera as you record")
