"""Options that several commands share, and the checks on them."""

import math
import os
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgescene.cli.messages import wrong_usage
from edgescene.normalize.methods import NORMALIZERS
from edgescene.sources.files import has_media_name
from edgescene.sources.images import is_image

if TYPE_CHECKING:
    Method = str
else:
    Method = StrEnum("Method", list(NORMALIZERS))


def positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("must be more than 0")
    return value


def not_negative(value: float) -> float:
    if not 0 <= value < math.inf:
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
    typer.Option(help="Undo distortion first. The default is the model's own method."),
]
Threads = Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Threads for the network.")]
MinScene = Annotated[
    float,
    typer.Option(metavar="SECONDS", callback=not_negative, help="The shortest scene to report."),
]
VideoFps = Annotated[
    float | None,
    typer.Option(
        metavar="N",
        callback=positive,
        help="The frame rate of raw .h264 or .mjpeg files, which have no timestamps.",
    ),
]


def protect_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over an input, or over a picture or video that was surely meant as one."""
    if os.path.isdir(output):
        wrong_usage(f"{output}: a folder; give --output the name of a file")
    if not os.path.isfile(output):
        return
    is_input = any(os.path.exists(path) and output.samefile(path) for path in inputs)
    if is_input or has_media_name(output) or is_image(output):
        wrong_usage(f"{output}: an input would be overwritten; give --output another name")
