"""Everything that `run` can be told, in a TOML file or by options."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.normalize.methods import normalizer
from edgescene.sources.live import is_video_file, uses_tls
from edgescene.sources.live.pace import DEFAULT_FPS
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, checked_min_scene


@dataclass(frozen=True)
class Settings:
    camera: bool = False
    source: str | None = field(default=None, repr=False)
    source_ca: Path | None = None
    sample: bool = False
    model: Path | None = None
    format: Literal["table", "jsonl"] = "table"
    every_frame: bool = False
    fps: float = DEFAULT_FPS
    duration: float = math.inf
    normalize: str | None = None
    threads: int = 1
    min_scene: float = DEFAULT_MIN_SCENE
    video_fps: float | None = None
    track: int | None = None
    mount: Mount = NO_MOUNT

    mqtt: str | None = field(default=None, repr=False)
    mqtt_ca: Path | None = None
    name: str | None = None
    on_change: str | None = None
    snapshots: Path | None = None
    snapshot_limit: float = 200  # megabytes
    preview: bool | None = None  # None: only if it is given an address or a token
    preview_address: str | None = None
    preview_token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        checked_min_scene(self.min_scene)
        if self.normalize is not None:
            normalizer(self.normalize)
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
        """The settings that can have no effect with these others, each with what it needs."""
        source = self.source or ""
        is_file = bool(source) and is_video_file(source)
        needs = {
            "source_ca": (uses_tls(source), "an https:// or rtsps:// source"),
            "video_fps": (is_file, "a video file as the source"),
            "track": (is_file, "a video file as the source"),
            "mqtt_ca": (self.mqtt, "--mqtt"),
            "name": (self.mqtt, "--mqtt"),
            "snapshot_limit": (self.snapshots, "--snapshots"),
            "preview_address": (self.has_preview, "the preview"),
            "preview_token": (self.has_preview, "the preview"),
        }
        return {name: needed for name, (is_met, needed) in needs.items() if not is_met}
