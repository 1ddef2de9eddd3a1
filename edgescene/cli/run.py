"""edgescene run"""

from contextlib import ExitStack, closing, suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from edgescene.cli import options, source_options
from edgescene.cli.console import Console
from edgescene.device.loop import watch
from edgescene.model.model import load
from edgescene.service.settings import Settings
from edgescene.service.sinks import open_outlets


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"


def _feeding(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Feeding other programs", **details)


def run(
    camera: source_options.Camera = False,
    source: source_options.Source = None,
    source_ca: source_options.SourceCa = None,
    sample: source_options.Sample = False,
    settings_file: Annotated[
        Path | None,
        typer.Option(
            "--settings", metavar="FILE.toml", readable=False, help="Options override what it says."
        ),
    ] = None,
    model_file: options.ModelFile = None,
    format: Annotated[Format | None, typer.Option(help="The default is table.")] = None,
    every_frame: Annotated[
        bool | None,
        typer.Option("--every-frame/--changes", help="Report each frame, or only changes."),
    ] = None,
    fps: Annotated[
        float | None,
        typer.Option(metavar="N", help="Frames to classify a second. The default is 5."),
    ] = None,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop after this long.")
    ] = None,
    normalize: options.Normalize = None,
    threads: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=256, help="For the network. One, the default, costs least."
        ),
    ] = None,
    min_scene: options.MinScene = None,
    video_fps: options.VideoFps = None,
    track: options.Track = None,
    mqtt: Annotated[
        str | None, _feeding(metavar="URL", help="mqtt://USER:PASSWORD@HOST, or mqtts://.")
    ] = None,
    mqtt_ca: Annotated[
        Path | None, _feeding(metavar="FILE", readable=False, help="The certificate to trust.")
    ] = None,
    name: Annotated[
        str | None, _feeding("--name", metavar="NAME", help="In MQTT. The default is the host's.")
    ] = None,
    on_change: Annotated[
        str | None,
        _feeding(metavar="COMMAND", help="Run it at each event, with $EDGESCENE_LABEL set."),
    ] = None,
    snapshots: Annotated[
        Path | None,
        _feeding(metavar="FOLDER", readable=False, help="Save a picture at each change."),
    ] = None,
    snapshot_limit: Annotated[
        float | None, _feeding(metavar="MB", help="Then the oldest go. The default is 200.")
    ] = None,
    preview: Annotated[
        bool | None,
        _feeding("--preview/--no-preview", help="Serve a live page, /health and /metrics."),
    ] = None,
    preview_address: Annotated[
        str | None, _feeding(metavar="HOST:PORT", help="The default is 127.0.0.1:8765.")
    ] = None,
    preview_token: Annotated[
        str | None, _feeding(metavar="TOKEN", help="Needed on any address but loopback.")
    ] = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Watch a camera or stream, and report each change of scene. Ctrl-C stops it."""
    settings = source_options.read_settings(settings_file, camera, source, sample)
    settings = source_options.with_options(
        settings, source_ca=source_ca, model=model_file, format=format,
        every_frame=every_frame, fps=fps, track=track,
        duration=duration, normalize=normalize, threads=threads, min_scene=min_scene,
        video_fps=video_fps, mqtt=mqtt, mqtt_ca=mqtt_ca, name=name, on_change=on_change,
        snapshots=snapshots, snapshot_limit=snapshot_limit,
        preview=True if preview is None and (preview_address or preview_token) else preview,
        preview_address=preview_address, preview_token=preview_token,
        mount=options.mount(rotate, flip, region, lens, settings.mount),
    )  # fmt: skip
    with suppress(KeyboardInterrupt):  # the usual way to end a run
        _serve(settings)


def _serve(settings: Settings) -> None:
    frames = source_options.live_frames(settings)
    model = load(
        settings.model, settings.threads, normalize=settings.normalize, mount=settings.mount
    )
    console = Console(settings, model.labels)
    with ExitStack() as opened:
        opened.callback(console.finish)
        outlets = open_outlets(settings, model, opened)
        for reading in opened.enter_context(closing(watch(model, frames, settings.min_scene))):
            console.offer(reading)
            for outlet in outlets:
                outlet.offer(reading)
            if console.failure and not outlets:
                break  # nobody is left to tell
    if console.failure and not outlets and not isinstance(console.failure, BrokenPipeError):
        raise typer.Exit(1)
