"""The `doctor` command: check this machine and its camera."""

import dataclasses
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.settings import all_with_options, live_frames
from edgescene.cli.settings_file import read_watches
from edgescene.sources.live.pace import DEFAULT_FPS
from edgescene.util.escape import for_terminal

_MARKS = {True: "ok", False: "FAILED", None: "-"}


def doctor(
    source: options.Source = None,
    source_ca: options.SourceCa = None,
    model_file: options.ModelFile = None,
    settings_file: Annotated[
        Path | None, options.path("FILE.toml", "Check its sources and models.", "--settings")
    ] = None,
) -> None:
    """Check the camera, versions, model, power and heat, and say how to mend what is wrong."""
    from edgescene.device.doctor import Watched, examine  # listing the packages is slow to load

    watches = [
        dataclasses.replace(each, camera=each.camera or not (each.source or each.sample))
        for each in read_watches(settings_file, source=source)
    ]
    given = {"source_ca": source_ca, "model": model_file, "fps": DEFAULT_FPS, "duration": 1}
    subjects = [
        Watched(each.watch_name, each.model, partial(live_frames, each))
        for each in all_with_options(watches, **given)
    ]
    failed = False
    for finding in examine(subjects):
        print(f"{_MARKS[finding.ok]:8}{finding.subject:10}{for_terminal(finding.text)}", flush=True)
        failed = failed or finding.ok is False
    raise typer.Exit(failed)
