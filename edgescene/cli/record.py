"""The `record` command: collect pictures of a place or a state."""

import math
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.footer import Footer
from edgescene.cli.messages import print_error
from edgescene.cli.settings import Settings, live_frames, with_options
from edgescene.cli.settings_file import WatchName, read_settings
from edgescene.device import recording
from edgescene.errors import CameraError
from edgescene.export.data.label_names import label_key
from edgescene.util.escape import for_terminal
from edgescene.util.plural import counted

_DATA = Path("places")
_FPS = 2  # faster, a walk through one corner of the room would fill the count
_SOURCE_KEYS = (
    *("camera", "camera_module", "camera_tuning", "camera_controls"),
    *("source", "sample", "source_ca", "video_fps", "track"),
)


def record(
    label: Annotated[str, typer.Argument(help="The place or the state that the camera sees.")],
    camera: options.Camera = False,
    source: options.Source = None,
    source_ca: options.SourceCa = None,
    sample: options.Sample = False,
    data: Annotated[Path, options.path("FOLDER", "Where each label has its folder.")] = _DATA,
    count: Annotated[
        int, typer.Option(metavar="N", min=1, max=10_000, help="Stop after so many.")
    ] = recording.DEFAULT_COUNT,
    duration: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            callback=options.positive,
            help="Or after this long. The default is 60, or no limit with --every.",
        ),
    ] = None,
    every: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            callback=options.positive,
            help="Save a picture at this interval, changed or not. 1440 spreads 60 over a day.",
        ),
    ] = None,
    settings_file: Annotated[
        Path | None,
        options.path("FILE.toml", "Take the source and the mount from `run`'s file.", "--settings"),
    ] = None,
    watch: WatchName = None,
    video_fps: options.VideoFps = None,
    track: options.Track = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Collect pictures for `export`: of a place as you move about, or of a fixed camera's view."""
    recording.check_label(label)
    label = _as_spelt_in(data, label)
    stated = read_settings(settings_file, camera, source, sample, watch)
    duration = duration or (math.inf if every else recording.DEFAULT_DURATION)
    of_the_source = {name: getattr(stated, name) for name in _SOURCE_KEYS}
    settings = Settings(**of_the_source, fps=max(_FPS, 1 / (every or 1)), duration=duration)
    settings = with_options(settings, source_ca=source_ca, video_fps=video_fps, track=track)
    mount = options.mount(rotate, flip, region, lens, stated.mount)
    # Half a frame early, or each gap would be rounded up to the next frame.
    gaps = [every - 0.5 / settings.fps] * 2 if every else [0, duration / recording.OF_A_STILL_VIEW]
    pictures = recording.record(live_frames(settings), data, label, mount, *gaps)
    saved: list[Path] = []
    try:
        with Footer() as footer, closing(pictures):
            for path in pictures:
                saved.append(path)
                footer.status(f"{len(saved)} of {count} pictures at most; Ctrl-C stops")
                if len(saved) == count:
                    break
    except KeyboardInterrupt:
        if not saved:
            raise
    if not saved:
        raise CameraError("every frame was blank; uncover the camera or turn a light on")
    folder = for_terminal(str(saved[0].parent))
    print(f"Saved {counted(len(saved), 'picture')} in {folder}")
    if len(saved) == 1 < count:
        print_error("`export` needs two pictures of a label; record again, or for longer")


def _as_spelt_in(data: Path, label: str) -> str:
    """`export` refuses two folders whose names differ only in case or spacing."""
    alike = [each.name for each in data.glob("*/") if label_key(each.name) == label_key(label)]
    return label if label in alike else min(alike, default=label)
