"""edgescene doctor"""

from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.outputs.text import for_terminal
from edgescene.sources.pace import Pace

_MARKS = {True: "ok", False: "FAILED", None: "-"}


def doctor(
    source: options.Source = None,
    model_file: options.ModelFile = None,
    settings_file: Annotated[
        Path | None,
        typer.Option(
            "--settings", metavar="FILE.toml", readable=False, help="Check its source and model."
        ),
    ] = None,
) -> None:
    """Check the camera, versions, model, power and heat, and say how to mend what is wrong."""
    from edgescene.device.doctor import examine  # listing the packages is slow to load

    settings = options.run_settings(settings_file, False, source, False)
    camera = not (settings.source or settings.sample)
    failed = False
    for finding in examine(
        model_file or settings.model,
        lambda: options.live_frames(camera, settings.source, settings.sample, Pace(duration=1)),
    ):
        print(
            f"{_MARKS[finding.is_well]:8}{finding.subject:10}{for_terminal(finding.text)}",
            flush=True,
        )
        failed = failed or finding.is_well is False
    raise typer.Exit(failed)
