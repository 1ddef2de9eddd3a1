"""The options that choose a live source, for `run`, `record` and `doctor`."""

from pathlib import Path
from typing import Annotated

import typer

Camera = Annotated[bool, typer.Option("--camera", help="The Pi's camera module, or else a webcam.")]
Source = Annotated[
    str | None,
    typer.Option(
        metavar="URL|FILE|DEVICE", help="A stream, a snapshot URL, a video file or a given webcam."
    ),
]
Sample = Annotated[bool, typer.Option("--sample", help="A moving view of a built-in photograph.")]
SourceCa = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", readable=False, help="The camera's own certificate, or its authority's."
    ),
]
