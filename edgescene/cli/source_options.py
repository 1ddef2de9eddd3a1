"""The options that choose a live source, for `run`, `record` and `doctor`."""

import dataclasses
import os
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.messages import print_error, wrong_usage
from edgescene.service.settings import Settings
from edgescene.sources import live
from edgescene.sources.live.feed import LiveFeed
from edgescene.sources.live.pace import Pace
from edgescene.util.config import read_toml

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


def read_settings(file: Path | None, camera: bool, source: str | None, sample: bool) -> Settings:
    """The file's settings, if there is one. A source among the options takes the place of its."""
    settings = read_toml(file, Settings) if file else Settings()
    if camera or source or sample:
        return dataclasses.replace(settings, camera=camera, source=source, sample=sample)
    if file and settings.source and os.path.exists(file.parent / settings.source):
        return dataclasses.replace(settings, source=str(file.parent / settings.source))
    return settings


def with_options(settings: Settings, **given: object) -> Settings:
    """The settings, overridden by the options that are not None.

    An option that could have no effect is refused. A file's setting is only named, since the file
    may also serve other runs.
    """
    if settings.camera + settings.sample + bool(settings.source) != 1:
        wrong_usage("give exactly one of --camera, --source and --sample")
    settings, usual = options.overridden(settings, **given), Settings()
    for field, needed in settings.unmet_needs().items():
        name = field.replace("_", "-")
        if given.get(field) is not None:
            wrong_usage(f"--{name} has no effect without {needed}; leave it out")
        if getattr(settings, field) != getattr(usual, field):
            print_error(f"the setting {name} has no effect without {needed}")
            settings = dataclasses.replace(settings, **{field: getattr(usual, field)})
    return settings


def live_frames(settings: Settings) -> LiveFeed:
    """The source that the settings name, at their pace."""
    pace = Pace(settings.fps, settings.duration)
    if settings.source:
        return live.source(
            settings.source, pace, settings.video_fps, track=settings.track, ca=settings.source_ca
        )
    return live.camera(pace) if settings.camera else live.sample(pace)
