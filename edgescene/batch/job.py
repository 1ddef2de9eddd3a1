"""What is done to each file, wherever that happens."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from edgescene.core.mount import Mount
from edgescene.errors import InputError, SettingsError
from edgescene.model.archive import Archive
from edgescene.model.model import Model
from edgescene.outputs.records import Record, image_record, segment_record
from edgescene.sources.discovery import is_still

if TYPE_CHECKING:
    from edgescene.sources.video.reader import Video


class Outcome(NamedTuple):
    """A damaged video has both."""

    records: list[Record]
    fault: str | None = None


@dataclass(frozen=True)
class Job:
    archive: Archive
    normalize: str | None
    mount: Mount
    min_scene: float
    video_fps: float | None
    track: int | None
    exhaustive: bool

    def identity(self) -> str:
        """Changes with anything that could change a result."""
        settings = (
            self.normalize,
            self.mount.identity(),
            self.min_scene,
            self.video_fps,
            self.track,
            self.exhaustive,
        )
        digest = hashlib.sha256(
            repr((self.archive.manifest, settings)).encode("utf-8", "backslashreplace")
        )
        for graph in (self.archive.svm, *(each.float32 for each in self.archive.networks)):
            digest.update(graph)
        return digest.hexdigest()

    def model(self) -> Model:
        return Model(self.archive, 1, self.normalize, self.mount)

    def video(self, path: Path, fps: float) -> "Video":
        """Open a video again, once it is classified and all has been said about it."""
        from edgescene.sources.video.reader import Video  # FFmpeg is slow to load

        return Video(path, fps, track=self.track, is_known=True)

    def run(
        self,
        model: Model,
        path: Path,
        threads: int = 1,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Outcome:
        records: list[Record] = []
        try:
            if is_still(path):
                return Outcome([image_record(path, model.classify(path))])
            for segment in model.timeline(
                path,
                min_scene=self.min_scene,
                video_fps=self.video_fps,
                track=self.track,
                exhaustive=self.exhaustive,
                threads=threads,
                progress=progress,
            ):
                records.append(segment_record(path, segment))
        except InputError as error:
            return Outcome(records, str(error))
        except SettingsError as error:  # a lens that does not fit this file
            return Outcome([], f"{path}: {error}")
        return Outcome(records)
