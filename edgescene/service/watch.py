"""One thing that the service watches: a model, the scene that it sees, and who is told."""

import math
from collections.abc import Callable

from edgescene.core.frame import Frame
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.model.model import Model
from edgescene.model.tracker import Reading
from edgescene.service.model_file import ModelFile
from edgescene.sources.live.feed import Offline


class Watch:
    """Classifies a source's frames, and passes each reading to its `listeners`.

    Attributes:
        name: what events call it. It is None unless the settings list their watches.
        mount: that of the settings, by which pictures are shown. A model's may add a region.
        trouble: why its source is lost, while it is.
        has_ended: whether its source is over, as a video is at its end.
    """

    def __init__(
        self,
        name: str | None,
        file: ModelFile,
        fps: float,
        min_scene: float,
        mount: Mount = NO_MOUNT,
        every_frame: bool = False,
    ) -> None:
        self.name, self.file, self.fps, self.mount = name, file, fps, mount
        self.listeners: list[Callable[[Reading], None]] = []
        self.trouble: str | None = None
        self.has_ended = False
        self._tracker = file.model.tracker(min_scene, every_frame=every_frame)
        self._due = -math.inf

    @property
    def model(self) -> Model:
        """The model that gave the latest reading."""
        return self._tracker.model

    def feed(self, frame: Frame | Offline, source_fps: float) -> None:
        """Take what the source yields. A source that is shared may be faster than this watch."""
        if isinstance(frame, Frame) and source_fps > self.fps:
            if frame.time < self._due - 0.5 / source_fps:
                return
            self._due = max(self._due, frame.time - 0.5 / source_fps) + 1 / self.fps
        self.trouble = frame.cause if isinstance(frame, Offline) else None
        self._tracker.model = self.file.model
        reading = self._tracker.feed(frame)
        for listener in self.listeners:
            listener(reading)
