"""The scoring set of real camera frames, which cameras.toml lists."""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from edgescene.core.frame import Frame
from edgescene.model.prediction import UNKNOWN
from edgescene.sources.images.reader import read_image
from edgescene.sources.video.reader import Video

_TABLE = Path(__file__).with_name("cameras.toml")
_MOST_FRAMES = 200  # of one folder
CLIP_FPS = 5


class Scene(NamedTuple):
    name: str
    acceptable: list[str]
    files: list[Path]  # one clip, or frames

    @property
    def is_clip(self) -> bool:
        return len(self.files) == 1

    @property
    def raw_fps(self) -> float | None:
        """The frame rate to assume for a clip without timestamps."""
        return 25 if self.name.endswith((".mjpeg", ".h264")) else None

    def frames(self) -> Iterator[Frame]:
        if self.is_clip:
            with Video(self.files[0], self.raw_fps) as video:
                yield from video.samples(CLIP_FPS)
        else:
            yield from map(read_image, self.files[:: -(-len(self.files) // _MOST_FRAMES)])

    def shares(self, said: Iterable[str], weights: list[float] | None = None) -> np.ndarray:
        """Return the shares of the labels that are right, a needless `unknown`, and wrong."""
        outcomes = [0 if each in self.acceptable else 1 if each == UNKNOWN else 2 for each in said]
        counts = np.bincount(outcomes, weights, minlength=3)
        return np.asarray(counts / counts.sum())


def scenes(data: Path, more: Path, part: Literal["tune", "test"]) -> list[Scene]:
    found = []
    for name, acceptable in tomllib.loads(_TABLE.read_text(encoding="utf-8"))[part].items():
        is_clip = bool(Path(name).suffix)
        files = data.glob(f"video/{name}") if is_clip else more.glob(f"score/{name}/*.jpg")
        found.append(Scene(name, acceptable, sorted(files)))
        if not found[-1].files:
            raise SystemExit(f"{name} is missing; docs/model.md gives the layout")
    return found
