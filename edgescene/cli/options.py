"""Options that several commands share, and the checks on them."""

import dataclasses
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from edgescene.cli.messages import wrong_usage
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.core.mount import Flip as FlipWay
from edgescene.normalize.methods import NORMALIZERS, normalizer_name

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from edgescene.model.label_choice import LabelChoice

METHODS = ", ".join(NORMALIZERS) + " or a plug-in"
TableOrJson = Literal["table", "json"]
_NUMBER = re.compile(r"[^\s,;()\[\]]+")  # whatever stands between separators and brackets


def path(metavar: str, help: str, *names: str, panel: str | None = None) -> Any:
    """Declare an option that takes a path.

    Typer does not check it, since the library names what it cannot read and goes on.
    """
    return typer.Option(*names, metavar=metavar, help=help, readable=False, rich_help_panel=panel)


def path_argument(metavar: str | None, help: str) -> Any:
    """Declare an argument that takes a path, which is not checked either."""
    return typer.Argument(metavar=metavar, help=help, readable=False)


def threads(help: str) -> Any:
    """Declare `--threads`."""
    return typer.Option(metavar="N", min=1, max=256, help=help)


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


def share(value: float | None) -> float | None:
    """Refuse a number that is not from 0 to 1."""
    if value is not None and not 0 <= value <= 1:
        raise typer.BadParameter("must be from 0 to 1, such as 0.6 for 60%")
    return value


def method(name: str | None) -> str | None:
    """Refuse a name that no normalizer has."""
    return name and normalizer_name(name)


Camera = Annotated[bool, typer.Option("--camera", help="The Pi's camera module, or else a webcam.")]
Source = Annotated[
    str | None,
    typer.Option(
        metavar="URL|FILE|DEVICE", help="A stream, a snapshot URL, a video file or a given webcam."
    ),
]
Sample = Annotated[bool, typer.Option("--sample", help="A moving view of a built-in photograph.")]
SourceCa = Annotated[Path | None, path("FILE", "The camera's own certificate, or its authority's.")]

ModelFile = Annotated[
    Path | None, path("FILE", "A model file in place of the built-in one.", "--model")
]
LABELS = typer.Option(
    metavar="A,B,C",
    help="Choose only among these. The built-in model takes any name in `info --names`.",
)
Labels = Annotated[list[str] | None, LABELS]
MIN_CONFIDENCE = typer.Option(
    metavar="P", callback=share, help="From 0 to 1. A less sure answer becomes unknown."
)
MinConfidence = Annotated[float | None, MIN_CONFIDENCE]
Threads = Annotated[int | None, threads("The default is one for each core.")]
Normalize = Annotated[
    str | None,
    typer.Option(
        metavar="METHOD",
        callback=method,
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
        metavar="LEFT,TOP,RIGHT,BOTTOM",
        help="Look only inside this box, from 0 to 1; or inside four corners, as X,Y of each,"
        " clockwise from the top left.",
        rich_help_panel=_MOUNT,
    ),
]
Lens = Annotated[Path | None, path("FILE", "An OpenCV lens calibration.", panel=_MOUNT)]
Dataclass = TypeVar("Dataclass", bound="DataclassInstance")


def overridden(settings: Dataclass, **options: object) -> Dataclass:
    """Return a copy of a dataclass with the options that were given in place of its own values."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return dataclasses.replace(settings, **given)
    except ValueError as error:
        wrong_usage(str(error))


def label_choice(labels: list[str] | None, min_confidence: float | None = None) -> "LabelChoice":
    """Return what `--labels`, which may be repeated, and `--min-confidence` ask for."""
    from edgescene.model.label_choice import LabelChoice  # ONNX Runtime is slow to load

    try:
        return LabelChoice.of(None if labels is None else "\n".join(labels), min_confidence)
    except ValueError as error:
        wrong_usage(f"--labels: {error}")


def mount(
    rotate: float | None,
    flip: FlipWay | None,
    region: str | None,
    lens: Path | None,
    base: Mount = NO_MOUNT,
) -> Mount:
    """Return `base` with the mount options that were given."""
    try:
        corners = None if region is None else tuple(map(float, _NUMBER.findall(region)))
    except ValueError:
        wrong_usage(f"--region takes four or eight numbers, such as 0,0,1,0.5, not {region!r}")
    return overridden(base, rotate=rotate, flip=flip, region=corners, lens=lens)
