"""Everything that `run` can be told, in a TOML file or by options."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from edgescene.normalize.methods import normalizer
from edgescene.normalize.mount import NO_MOUNT, Mount
from edgescene.sources.pace import DEFAULT_FPS
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, checked_min_scene


@dataclass(frozen=True)
class Settings:
    camera: bool = False
    source: str | None = field(default=None, repr=False)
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
    mount: Mount = NO_MOUNT

    mqtt: str | None = field(default=None, repr=False)
    mqtt_ca: Path | None = None
    name: str | None = None
    on_change: str | None = None
    snapshots: Path | None = None
    snapshot_limit: float = 200  # megabytes
    preview: bool = False
    preview_address: str = "127.0.0.1:8765"
    preview_token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        checked_min_scene(self.min_scene)
        if self.normalize is not None:
            normalizer(self.normalize)
        for name in ("fps", "duration", "threads", "video_fps", "snapshot_limit"):
            value = getattr(self, name)
            if value is not None and not (value > 0 and (name == "duration" or value < math.inf)):
                raise ValueError(f"{name} must be more than 0, not {value}")
