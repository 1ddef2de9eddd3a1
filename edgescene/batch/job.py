"""What is done to each file, whether in a thread, a process or a cluster."""

import hashlib
import logging
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from edgescene.core.frame import Frame
from edgescene.core.mount import Mount
from edgescene.errors import InputError, SettingsError
from edgescene.model.archive import Archive
from edgescene.model.label_choice import ALL_LABELS, LabelChoice
from edgescene.model.model import Model
from edgescene.model.networks import plugin_fingerprints
from edgescene.model.prediction import Segment
from edgescene.outputs.results import PictureResult, Result, VideoResult
from edgescene.sources.discovery import is_still
from edgescene.sources.loading import read_enough
from edgescene.version import __version__

if TYPE_CHECKING:
    from edgescene.sources.video.reader import Video

log = logging.getLogger(__name__)

Progress = Callable[[float], None]  # takes the share that is done, from 0 to 1


class Outcome(NamedTuple):
    """A file's result, or the message of its error. A damaged video has both."""

    result: Result | None
    error: str | None = None


Outcomes = Generator[Outcome, None, None]


@dataclass(frozen=True)
class Job:
    """A model file's content and the settings of `Model.timeline`, which can go to a worker."""

    archive: Archive
    normalize: str | None
    mount: Mount
    min_scene: float
    video_fps: float | None
    track: int | None
    exhaustive: bool
    shots: bool = False  # whether segments are divided at hard cuts
    choice: LabelChoice = ALL_LABELS

    def identity(self) -> str:
        """Return a hash that changes with anything that could change a result."""
        parts = vars(self) | {"archive": self.archive.manifest, "mount": self.mount.identity()}
        method = self.normalize or self.archive.manifest.normalize
        parts["plugins"] = plugin_fingerprints(method, self.archive.descriptors)
        digest = hashlib.sha256(repr((__version__, parts)).encode("utf-8", "backslashreplace"))
        networks = (graphs.chosen(int8=False) for graphs in self.archive.networks)
        for graph in (self.archive.svm, *networks):
            digest.update(graph)
        return digest.hexdigest()

    def load_model(self) -> Model:
        """Make the model, with one thread."""
        return Model(self.archive, 1, self.normalize, self.mount, choice=self.choice)

    def reopen(self, path: Path, segments: list[Segment]) -> "Video":
        """Open a video that has been classified, without repeating its warnings."""
        from edgescene.sources.video.reader import Video  # FFmpeg is slow to load

        return Video(path, segments[0].fps, track=self.track, is_known=True)

    def run(
        self, model: Model, path: Path, threads: int = 1, progress: Progress = lambda share: None
    ) -> Outcome:
        """Classify one picture or video."""
        segments, message, stages = [], None, 1 + self.shots
        try:
            if is_still(path):
                return Outcome(PictureResult.of(str(path), model.classify(path)))
            for segment in model.timeline(
                path,
                min_scene=self.min_scene,
                video_fps=self.video_fps,
                track=self.track,
                exhaustive=self.exhaustive,
                threads=threads,
                progress=lambda share: progress(share / stages),
            ):
                segments.append(segment)
        except InputError as error:
            message = str(error)
        except SettingsError as error:  # a lens that does not fit this file
            message = f"{path}: {error}"
        if self.shots and segments:
            try:
                segments = self._shots(path, segments, threads, lambda at: progress((1 + at) / 2))
            except InputError as error:
                message = str(error)
        return Outcome(VideoResult.of(str(path), segments) if segments else None, message)

    def _shots(
        self, path: Path, segments: list[Segment], threads: int, progress: Progress
    ) -> list[Segment]:
        from edgescene.timeline.shots import divide, find_cuts  # FFmpeg is slow to load

        with self.reopen(path, segments) as video:
            cuts = find_cuts(video, threads, self.exhaustive, progress)
        shots = divide([*(segment.start for segment in segments), segments[-1].end], cuts)
        return [replace(segments[at], start=start, end=end) for at, start, end in shots]

    def thumbnail_frames(self, path: Path, result: Result) -> Iterator[Frame]:
        """Read again the frame of a picture, or one for each segment, until one is unreadable."""
        try:
            if isinstance(result, PictureResult):
                yield self.mount.apply(read_enough(path, self.mount))
                return
            from edgescene.sources.video.thumbnails import keyframe_thumbnails  # loads FFmpeg

            spans = [(segment.start, segment.end) for segment in result.segments]
            with self.reopen(path, result.segments) as video:
                yield from map(self.mount.apply, keyframe_thumbnails(video, spans))
        except InputError as error:
            log.warning("the report lacks a thumbnail: %s", error)
