"""The `run` command: watch a live source, and pass each reading to the outputs."""

import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from edgescene.cli import options
from edgescene.cli.console import Console
from edgescene.cli.settings import (
    Settings,
    live_frames,
    read_settings,
    settings_as_options,
    with_options,
)
from edgescene.device.loop import watch
from edgescene.model.model import Model, load
from edgescene.service.sinks import OnChange, Sink
from edgescene.service.snapshots import Snapshots
from edgescene.service.watchdog import Watchdog


@settings_as_options
def run(
    *,
    settings_file: Annotated[
        Path | None, options.path("FILE.toml", "Options override what it says.", "--settings")
    ] = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
    **given: Any,
) -> None:
    """Watch a camera or stream, and report each change of scene. Ctrl-C stops it."""
    settings = read_settings(settings_file, given["camera"], given["source"], given["sample"])
    if given["preview"] is None and (given["preview_address"] or given["preview_token"]):
        given["preview"] = True  # even if the file turns it off
    mount = options.mount(rotate, flip, region, lens, settings.mount)
    settings = with_options(settings, mount=mount, **given)
    with suppress(KeyboardInterrupt):  # the usual way to end a run
        _serve(settings)


def _serve(settings: Settings) -> None:
    frames = live_frames(settings)
    model = load(
        settings.model, settings.threads, normalize=settings.normalize, mount=settings.mount
    )
    console = Console(settings, model.labels)
    with ExitStack() as opened:
        opened.callback(console.finish)
        sinks = [opened.enter_context(closing(sink)) for sink in _open_sinks(settings, model)]
        for reading in opened.enter_context(closing(watch(model, frames, settings.min_scene))):
            console.publish(reading)
            for sink in sinks:
                sink.publish(reading)
            if console.failure and not sinks:
                break  # nobody is left to tell
    if console.failure and not sinks and not isinstance(console.failure, BrokenPipeError):
        raise typer.Exit(1)


def _open_sinks(settings: Settings, model: Model) -> Iterator[Sink]:
    if settings.has_preview:
        from edgescene.service.preview import Preview  # servers are slow to load

        # An empty token is refused, unless the environment has a real one.
        token = settings.preview_token or os.environ.get(
            "EDGESCENE_PREVIEW_TOKEN", settings.preview_token
        )
        yield Preview(model, settings.fps, settings.preview_address or "", token)
    if settings.mqtt:
        from edgescene.service.mqtt import Mqtt

        yield Mqtt(settings.mqtt, settings.name or socket.gethostname(), settings.mqtt_ca)
    if (folder := settings.snapshots) or settings.on_change:
        snapshots = Snapshots(folder, settings.snapshot_limit, model.mount) if folder else None
        yield OnChange(snapshots, settings.on_change)
    if address := os.environ.get("NOTIFY_SOCKET"):
        yield Watchdog(address, settings.fps)
