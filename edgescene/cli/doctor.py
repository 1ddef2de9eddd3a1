"""The `doctor` command: check this machine and its camera."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.settings import live_frames, read_settings, with_options
from edgescene.sources.live.pace import DEFAULT_FPS
from edgescene.util.escape import for_terminal

_MARKS = {True: "ok", False: "FAILED", None: "-"}


def doctor(
    source: options.Source = None,
    source_ca: options.SourceCa = None,
    model_file: options.ModelFile = None,
    settings_file: Annotated[
        Path | None, options.path("FILE.toml", "Check its source and model.", "--settings")
    ] = None,
) -> None:
    """Check the camera, versions, model, power and heat, and say how to mend what is wrong."""
    from edgescene.device.doctor import examine  # listing the packages is slow to load

    settings = read_settings(settings_file, source=source)
    camera = settings.camera or not (settings.source or settings.sample)
    settings = dataclasses.replace(settings, camera=camera, fps=DEFAULT_FPS, duration=1)
    settings = with_options(settings, source_ca=source_ca, model=model_file)
    failed = False
    for finding in examine(settings.model, lambda: live_frames(settings)):
        print(f"{_MARKS[finding.ok]:8}{finding.subject:10}{for_terminal(finding.text)}", flush=True)
        failed = failed or finding.ok is False
    raise typer.Exit(failed)
