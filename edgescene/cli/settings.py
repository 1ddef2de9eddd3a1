"""The settings of `run`. Each field of `Settings` is both an option and a key of the TOML file."""

import inspect
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from edgescene.cli import options
from edgescene.cli.messages import print_error, wrong_usage
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.sources import live
from edgescene.sources.live.feed import LiveFeed
from edgescene.sources.live.pace import DEFAULT_FPS, Pace
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, checked_min_scene
from edgescene.util.config import read_toml

_SINKS = "Feeding other programs"


def _sink(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=_SINKS, **details)


@dataclass(frozen=True)
class Settings:
    """Everything that `run` can be told. `record` and `doctor` use those of the source."""

    camera: options.Camera = False
    source: options.Source = field(default=None, repr=False)
    source_ca: options.SourceCa = None
    sample: options.Sample = False
    model: options.ModelFile = None
    format: Annotated[Literal["table", "jsonl"], typer.Option(help="The default is table.")] = (
        "table"
    )
    every_frame: Annotated[
        bool, typer.Option("--every-frame/--changes", help="Report each frame, or only changes.")
    ] = False
    fps: Annotated[
        float, typer.Option(metavar="N", help="Frames to classify a second. The default is 5.")
    ] = DEFAULT_FPS
    duration: Annotated[float, typer.Option(metavar="SECONDS", help="Stop after this long.")] = (
        math.inf
    )
    normalize: options.Normalize = None
    threads: Annotated[int, options.threads("For the network. One, the default, costs least.")] = 1
    min_scene: Annotated[float, options.MIN_SCENE] = DEFAULT_MIN_SCENE
    video_fps: options.VideoFps = None
    track: options.Track = None

    mqtt: Annotated[
        str | None, _sink(metavar="URL", help="mqtt://USER:PASSWORD@HOST, or mqtts://.")
    ] = field(default=None, repr=False)
    mqtt_ca: Annotated[
        Path | None, options.path("FILE", "The certificate to trust.", panel=_SINKS)
    ] = None
    name: Annotated[
        str | None, _sink("--name", metavar="NAME", help="In MQTT. The default is the host's.")
    ] = None
    on_change: Annotated[
        str | None,
        _sink(metavar="COMMAND", help="Run it at each event, with $EDGESCENE_LABEL set."),
    ] = None
    snapshots: Annotated[
        Path | None, options.path("FOLDER", "Save a picture at each change.", panel=_SINKS)
    ] = None
    snapshot_limit: Annotated[
        float, _sink(metavar="MB", help="Then the oldest go. The default is 200.")
    ] = 200
    preview: Annotated[
        bool | None,
        _sink("--preview/--no-preview", help="Serve a live page, /health and /metrics."),
    ] = None  # None: only if it is given an address or a token
    preview_address: Annotated[
        str | None, _sink(metavar="HOST:PORT", help="The default is 127.0.0.1:8765.")
    ] = None
    preview_token: Annotated[
        str | None, _sink(metavar="TOKEN", help="Needed on any address but loopback.")
    ] = field(default=None, repr=False)

    mount: Mount = NO_MOUNT  # a table in the file, and four options

    def __post_init__(self) -> None:
        checked_min_scene(self.min_scene)
        for name in ("fps", "duration", "threads", "video_fps", "track", "snapshot_limit"):
            value = getattr(self, name)
            if value is not None and not (value > 0 and (name == "duration" or value < math.inf)):
                raise ValueError(f"{name} must be more than 0, not {value}")

    @property
    def has_preview(self) -> bool:
        """Whether the preview is served."""
        is_set_up = self.preview_address is not None or self.preview_token is not None
        return is_set_up if self.preview is None else self.preview

    def unmet_needs(self) -> dict[str, str]:
        """Return the settings that have no effect beside the others, with what each needs."""
        source = self.source or ""
        is_file = bool(source) and live.is_video_file(source)
        needs = {
            "source_ca": (live.uses_tls(source), "an https:// or rtsps:// source"),
            "video_fps": (is_file, "a video file as the source"),
            "track": (is_file, "a video file as the source"),
            "mqtt_ca": (self.mqtt, "--mqtt"),
            "name": (self.mqtt, "--mqtt"),
            "snapshot_limit": (self.snapshots, "--snapshots"),
            "preview_address": (self.has_preview, "the preview"),
            "preview_token": (self.has_preview, "the preview"),
        }
        return {name: needed for name, (is_met, needed) in needs.items() if not is_met}


def settings_as_options(command: Callable[..., None]) -> Callable[..., None]:
    """Make the fields of `Settings` a command's `**options`, each None unless it is given."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    fields = [
        inspect.Parameter(name, keyword, default=None, annotation=annotation)
        for name, annotation in inspect.get_annotations(Settings).items()
        if name != "mount"
    ]
    own = [p for p in inspect.signature(command).parameters.values() if p.kind == keyword]
    command.__signature__ = inspect.Signature(fields + own)  # type: ignore[attr-defined]
    return command


def read_settings(
    file: Path | None, camera: bool = False, source: str | None = None, sample: bool = False
) -> Settings:
    """Read the settings file, if there is one. A source that is given replaces the file's."""
    settings = read_toml(file, Settings) if file else Settings()
    if camera or source or sample:
        return replace(settings, camera=bool(camera), source=source, sample=bool(sample))
    if file and settings.source and os.path.exists(file.parent / settings.source):
        return replace(settings, source=str(file.parent / settings.source))
    return settings


def with_options(settings: Settings, **given: object) -> Settings:
    """Override the settings with the options that are not None.

    An option that could have no effect is refused. A file's setting is only named, since the file
    may also serve other runs.
    """
    if settings.camera + settings.sample + bool(settings.source) != 1:
        wrong_usage("give exactly one of --camera, --source and --sample")
    settings, defaults = options.overridden(settings, **given), Settings()
    for key, needed in settings.unmet_needs().items():
        name = key.replace("_", "-")
        if given.get(key) is not None:
            wrong_usage(f"--{name} has no effect without {needed}; leave it out")
        if getattr(settings, key) != getattr(defaults, key):
            print_error(f"the setting {name} has no effect without {needed}")
            settings = replace(settings, **{key: getattr(defaults, key)})
    return settings


def live_frames(settings: Settings) -> LiveFeed:
    """Open the source that the settings name, at their pace."""
    pace = Pace(settings.fps, settings.duration)
    if settings.source:
        return live.source(
            settings.source, pace, settings.video_fps, track=settings.track, ca=settings.source_ca
        )
    return live.camera(pace) if settings.camera else live.sample(pace)
