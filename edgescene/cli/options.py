"""Options that several commands share, and the checks on them."""

import dataclasses
import math
import os
import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from edgescene.cli.messages import wrong_usage
from edgescene.normalize.methods import NORMALIZERS
from edgescene.normalize.mount import NO_MOUNT, Mount
from edgescene.service.settings import Settings
from edgescene.sources import live
from edgescene.sources.feed import LiveFeed
from edgescene.sources.files import has_media_name
from edgescene.sources.images import is_image
from edgescene.sources.pace import Pace
from edgescene.sources.toml import read_toml

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    Method = str
else:
    Method = StrEnum("Method", list(NORMALIZERS))
METHODS = ", ".join(NORMALIZERS)


class TableOrJson(StrEnum):
    table = "table"
    json = "json"


class FlipWay(StrEnum):
    horizontal = "horizontal"
    vertical = "vertical"


def positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("must be more than 0")
    return value


def not_negative(value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise typer.BadParameter("must be 0 or more")
    return value


# `readable=False` leaves a path's faults to the library, which names them and goes on.
ModelFile = Annotated[
    Path | None,
    typer.Option(
        "--model", metavar="FILE", readable=False, help="A model file in place of the built-in one."
    ),
]
Normalize = Annotated[
    Method | None,
    typer.Option(
        metavar="METHOD",
        help=f"How to undo distortion: {METHODS}. The default is auto, or the model's own.",
    ),
]
MinScene = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        callback=not_negative,
        help="The shortest scene to report. The default is 2.",
    ),
]
VideoFps = Annotated[
    float | None,
    typer.Option(
        metavar="N",
        callback=positive,
        help="The frame rate of raw .h264 or .mjpeg files, which have no timestamps.",
    ),
]
Track = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="The video track to read, in place of the default one."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that exist already, but never an input.")
]

Camera = Annotated[bool, typer.Option("--camera", help="The Pi's camera module, or else a webcam.")]
Source = Annotated[
    str | None,
    typer.Option(metavar="URL|FILE|DEVICE", help="A stream, a video file or a given webcam."),
]
Sample = Annotated[bool, typer.Option("--sample", help="A moving view of a built-in photograph.")]

_MOUNT = "How the camera is mounted"
Rotate = Annotated[
    float | None,
    typer.Option(metavar="DEGREES", help="Turn the picture clockwise.", rich_help_panel=_MOUNT),
]
Flip = Annotated[FlipWay | None, typer.Option(help="Mirror the picture.", rich_help_panel=_MOUNT)]
Region = Annotated[
    str | None,
    typer.Option(
        metavar="X,Y,X,Y,X,Y,X,Y",
        help="Look only inside four corners, clockwise from the top left, from 0 to 1.",
        rich_help_panel=_MOUNT,
    ),
]
Lens = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", readable=False, help="An OpenCV lens calibration.", rich_help_panel=_MOUNT
    ),
]
Record = TypeVar("Record", bound="DataclassInstance")


def overridden(record: Record, **options: object) -> Record:
    """With the options that were given in place of its own values."""
    given = {
        name: value.value if isinstance(value, StrEnum) else value
        for name, value in options.items()
        if value is not None
    }
    try:
        return dataclasses.replace(record, **given)
    except ValueError as error:
        wrong_usage(str(error))


def mount(
    rotate: float | None,
    flip: FlipWay | None,
    region: str | None,
    lens: Path | None,
    base: Mount = NO_MOUNT,
) -> Mount:
    try:
        corners = (
            None if region is None else tuple(map(float, re.findall(r"[^\s,;()\[\]]+", region)))
        )
    except ValueError:
        wrong_usage(f"--region takes eight numbers, such as 0,0,1,0,1,0.5,0,0.5, not {region!r}")
    return overridden(base, rotate=rotate, flip=flip, region=corners, lens=lens)


def live_frames(
    camera: bool, source: str | None, sample: bool, pace: Pace, video_fps: float | None = None
) -> LiveFeed:
    if camera + sample + bool(source) != 1:
        wrong_usage("give exactly one of --camera, --source and --sample")
    if source:
        return live.source(source, pace, video_fps)
    return live.camera(pace) if camera else live.sample(pace)


def protect_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over an input, or over a picture or video that was surely meant as one."""
    if os.path.isdir(output):
        wrong_usage(f"{output}: a folder; give --output the name of a file")
    if not os.path.isfile(output):
        return
    is_input = any(os.path.exists(path) and output.samefile(path) for path in inputs)
    if is_input or has_media_name(output) or is_image(output):
        wrong_usage(f"{output}: an input would be overwritten; give --output another name")


def run_settings(file: Path | None, camera: bool, source: str | None, sample: bool) -> Settings:
    """A source among the options takes the place of the file's."""
    settings = read_toml(file, Settings) if file else Settings()
    if camera or source or sample:
        return dataclasses.replace(settings, camera=camera, source=source, sample=sample)
    if file and settings.source and os.path.exists(file.parent / settings.source):
        return dataclasses.replace(settings, source=str(file.parent / settings.source))
    return settings
