"""Options that several commands share, and the checks on them."""

import dataclasses
import math
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from edgescene.cli.messages import wrong_usage
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.normalize.methods import NORMALIZERS

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    Method = str
else:
    Method = StrEnum("Method", list(NORMALIZERS))
METHODS = ", ".join(NORMALIZERS)


class TableOrJson(StrEnum):
    """The choices of `--format` where a command prints one summary."""

    table = "table"
    json = "json"


class FlipWay(StrEnum):
    """The choices of `--flip`."""

    horizontal = "horizontal"
    vertical = "vertical"


def positive(value: float | None) -> float | None:
    """Refuse a number that is not above 0, or not finite."""
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("must be more than 0")
    return value


def not_negative(value: float | None) -> float | None:
    """Refuse a number that is below 0, or not finite."""
    if value is not None and not 0 <= value < math.inf:
        raise typer.BadParameter("must be 0 or more")
    return value


# `readable=False` leaves a path's errors to the library, which names them and goes on.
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
MIN_SCENE = typer.Option(
    metavar="SECONDS", callback=not_negative, help="The shortest scene to report. The default is 2."
)
MinScene = Annotated[float | None, MIN_SCENE]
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
Dataclass = TypeVar("Dataclass", bound="DataclassInstance")


def overridden(settings: Dataclass, **options: object) -> Dataclass:
    """Return a copy of a dataclass with the options that were given in place of its own values."""
    given = {
        name: value.value if isinstance(value, StrEnum) else value
        for name, value in options.items()
        if value is not None
    }
    try:
        return dataclasses.replace(settings, **given)
    except ValueError as error:
        wrong_usage(str(error))


def mount(
    rotate: float | None,
    flip: FlipWay | None,
    region: str | None,
    lens: Path | None,
    base: Mount = NO_MOUNT,
) -> Mount:
    """Return `base` with the mount options that were given."""
    try:
        corners = (
            None if region is None else tuple(map(float, re.findall(r"[^\s,;()\[\]]+", region)))
        )
    except ValueError:
        wrong_usage(f"--region takes eight numbers, such as 0,0,1,0,1,0.5,0,0.5, not {region!r}")
    return overridden(base, rotate=rotate, flip=flip, region=corners, lens=lens)
