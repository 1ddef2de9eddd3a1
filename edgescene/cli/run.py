"""The `run` command: watch live sources, and pass each reading to the outputs."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from edgescene.cli import options
from edgescene.cli.service import serve
from edgescene.cli.settings import all_with_options, settings_as_options
from edgescene.cli.settings_file import WatchName, read_watches


@settings_as_options
def run(
    *,
    settings_file: Annotated[
        Path | None, options.path("FILE.toml", "Options override what it says.", "--settings")
    ] = None,
    watch: WatchName = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
    **given: Any,
) -> None:
    """Watch a camera or stream, and report each change of scene. Ctrl-C stops it."""
    watches = read_watches(settings_file, given["camera"], given["source"], given["sample"], watch)
    if given["preview"] is None and any(
        map(given.get, ("preview_address", "preview_token", "teach"))
    ):
        given["preview"] = True  # even if the file turns it off
    given["labels"] = options.label_choice(given["labels"]).labels
    watches = [
        replace(each, mount=options.mount(rotate, flip, region, lens, each.mount))
        for each in watches
    ]
    with suppress(KeyboardInterrupt):  # the usual way to end a run
        if not serve(all_with_options(watches, **given)):
            raise typer.Exit(1)
