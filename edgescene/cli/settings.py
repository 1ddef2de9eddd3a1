"""The settings of `run`. Each field of `Settings` is both an option and a key of the TOML file."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from edgescene.cli import options
from edgescene.cli.messages import print_error, wrong_usage
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.normalize.methods import normalizer
from edgescene.sources import live
from edgescene.sources.live.feed import LiveFeed
from edgescene.sources.live.pace import DEFAULT_FPS, Pace
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, checked_min_scene

if TYPE_CHECKING:
    from edgescene.model.label_choice import LabelChoice

_MODULE, _SINKS = "The Pi's camera module", "Feeding other programs"
_TABLES = ("camera_controls", "mount")  # which are no options of their own


def _sink(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=_SINKS, **details)


@dataclass(frozen=True)
class Settings:
    """Everything that `run` can be told of one watch. `record` and `doctor` use some of it."""

    camera: options.Camera = False
    source: options.Source = field(default=None, repr=False)
    source_ca: options.SourceCa = None
    sample: options.Sample = False
    model: options.ModelFile = None
    labels: options.Labels = None
    min_confidence: options.MinConfidence = None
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
    teach: Annotated[
        Path | None, options.path("FOLDER", "Let the page teach, and keep its pictures here.")
    ] = None
    teach_limit: Annotated[
        float, typer.Option(metavar="MB", help="For that folder. The default is 500.")
    ] = 500

    camera_module: Annotated[
        int | None,
        typer.Option(metavar="N", help="As rpicam-hello lists it.", rich_help_panel=_MODULE),
    ] = None
    camera_tuning: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Such as imx708_noir.json.", rich_help_panel=_MODULE),
    ] = None
    camera_controls: dict[str, object] = field(default_factory=dict)

    mqtt: Annotated[
        str | None, _sink(metavar="URL", help="mqtt://USER:PASSWORD@HOST, or mqtts://.")
    ] = field(default=None, repr=False)
    mqtt_ca: Annotated[
        Path | None, options.path("FILE", "The certificate to trust.", panel=_SINKS)
    ] = None
    mqtt_picture: Annotated[
        bool, _sink("--mqtt-picture/--no-mqtt-picture", help="Publish a picture of each change.")
    ] = False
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
    ] = None  # None: only if it is given an address, a token or a folder to teach
    preview_address: Annotated[
        str | None, _sink(metavar="HOST:PORT", help="The default is 127.0.0.1:8765.")
    ] = None
    preview_token: Annotated[
        str | None, _sink(metavar="TOKEN", help="Needed on any address but loopback.")
    ] = field(default=None, repr=False)

    mount: Mount = NO_MOUNT  # a table in the file, and four options

    def __post_init__(self) -> None:
        checked_min_scene(self.min_scene)
        if self.normalize is not None:
            normalizer(self.normalize)
        if self.labels is not None or self.min_confidence:
            _ = self.choice
        if self.camera_module is not None and self.camera_module < 0:
            raise ValueError(f"camera_module must be 0 or more, not {self.camera_module}")
        limits = "snapshot_limit", "teach_limit"
        for name in ("fps", "duration", "threads", "video_fps", "track", *limits):
            value = getattr(self, name)
            if value is not None and not (value > 0 and (name == "duration" or value < math.inf)):
                raise ValueError(f"{name} must be more than 0, not {value}")

    @property
    def choice(self) -> "LabelChoice":
        """The answers that its model may give."""
        from edgescene.model.label_choice import LabelChoice  # ONNX Runtime is slow to load

        return LabelChoice.of(self.labels, self.min_confidence)

    @property
    def watch_name(self) -> str | None:
        """The name that events, metrics and the page carry."""
        return None

    @property
    def has_preview(self) -> bool:
        """Whether the preview is served."""
        is_set_up = self.preview_address is not None or self.preview_token is not None
        return bool(is_set_up or self.teach) if self.preview is None else self.preview

    def unmet_needs(self) -> dict[str, str]:
        """Return the settings that have no effect beside the others, with what each needs."""
        source = self.source or ""
        is_file = bool(source) and live.is_video_file(source)
        needs = {
            "source_ca": (live.uses_tls(source), "an https:// or rtsps:// source"),
            "video_fps": (is_file, "a video file as the source"),
            "track": (is_file, "a video file as the source"),
            "camera_module": (self.camera, "--camera"),
            "camera_tuning": (self.camera, "--camera"),
            "camera_controls": (self.camera, "--camera"),
            "teach": (self.has_preview, "the preview"),
            "teach_limit": (self.teach, "--teach"),
            "mqtt_ca": (self.mqtt, "--mqtt"),
            "mqtt_picture": (self.mqtt, "--mqtt"),
            "name": (self.mqtt or self.watch_name, "--mqtt"),
            "snapshot_limit": (self.snapshots, "--snapshots"),
            "preview_address": (self.has_preview, "the preview"),
            "preview_token": (self.has_preview, "the preview"),
        }
        return {name: needed for name, (is_met, needed) in needs.items() if not is_met}


class ListedSettings(Settings):
    """The settings of a watch that a file lists under `[[watch]]`."""

    @property
    def watch_name(self) -> str | None:
        """Its `name`, which it must have."""
        return self.name


def settings_as_options(command: Callable[..., None]) -> Callable[..., None]:
    """Make the fields of `Settings` a command's `**options`, each None unless it is given."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    fields = [
        inspect.Parameter(name, keyword, default=None, annotation=annotation)
        for name, annotation in inspect.get_annotations(Settings).items()
        if name not in _TABLES
    ]
    own = [p for p in inspect.signature(command).parameters.values() if p.kind == keyword]
    command.__signature__ = inspect.Signature(fields + own)  # type: ignore[attr-defined]
    return command


def with_options(settings: Settings, **given: object) -> Settings:
    """Override the settings with the options that are not None.

    An option that could have no effect is refused. A file's setting is only named, since the file
    may also serve other runs.
    """
    (settings,) = all_with_options([settings], **given)
    return settings


def all_with_options(watches: list[Settings], **given: object) -> list[Settings]:
    """Do the same for several watches. A key has an effect if it has one in any of them."""
    for settings in watches:
        if settings.camera + settings.sample + bool(settings.source) == 1:
            continue
        if settings.watch_name:
            wrong_usage(f"{settings.watch_name}: give exactly one of camera, source and sample")
        wrong_usage("give exactly one of --camera, --source and --sample")
    watches, defaults = [options.overridden(each, **given) for each in watches], Settings()
    unmet = [each.unmet_needs() for each in watches]
    for key, needed in unmet[0].items():
        if not all(key in each for each in unmet):
            continue
        name = key.replace("_", "-")
        if given.get(key) is not None:
            wrong_usage(f"--{name} has no effect without {needed}; leave it out")
        if any(getattr(each, key) != getattr(defaults, key) for each in watches):
            print_error(f"the setting {name} has no effect without {needed}")
    return [
        replace(settings, **{key: getattr(defaults, key) for key in keys})
        for settings, keys in zip(watches, unmet, strict=True)
    ]


def live_frames(settings: Settings, pace: Pace | None = None) -> LiveFeed:
    """Open the source that the settings name, by default at their own pace."""
    pace = pace or Pace(settings.fps, settings.duration)
    if settings.source:
        return live.source(
            settings.source, pace, settings.video_fps, track=settings.track, ca=settings.source_ca
        )
    if settings.sample:
        return live.sample(pace)
    module = (settings.camera_module, settings.camera_tuning, settings.camera_controls)
    return live.camera(pace, live.CameraModule(*module))
