"""The live loop: frames in, smoothed readings out, for as long as the source lasts."""

import os
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime

from edgescene.core.frame import Frame
from edgescene.device.motion_gate import MotionGate
from edgescene.model.model import Model
from edgescene.model.prediction import Prediction, Setting
from edgescene.sources import live
from edgescene.sources.live.feed import LiveFeed, Offline
from edgescene.sources.live.pace import DEFAULT_FPS, Pace
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, Smoother, checked_min_scene


@dataclass(frozen=True)
class Reading:
    """The scene after one frame. While the source is lost, most attributes are None.

    Attributes:
        time: when the frame was captured, in the local time zone.
        previous: the scene before this one; None at first.
        changed: whether `label` differs from that of the last reading. These are the events.
        label: the steady scene.
        roll: the tracked roll in degrees.
        prediction: this frame's own, before smoothing; or the last one's, if nothing has moved.
    """

    time: datetime
    previous: str | None
    changed: bool
    label: str | None = None
    confidence: float | None = None
    setting: Setting | None = None
    roll: float | None = None
    prediction: Prediction | None = None
    frame: Frame | None = field(default=None, repr=False)

    @property
    def status(self) -> str:
        """`online`, or `offline` while the source is lost."""
        return "offline" if self.label is None else "online"


def watch(
    model: Model, frames: LiveFeed, min_scene: float = DEFAULT_MIN_SCENE
) -> Generator[Reading, None, None]:
    """Yield a reading for each frame of a source from `edgescene.sources.live`, and close it.

    Raises:
        CameraError: if the source cannot be opened, or is stuck for good.
    """
    current = previous = None
    with closing(frames):
        if not isinstance(model, Model):
            raise TypeError(f"the first argument must be a model, not {type(model).__name__}")
        checked_min_scene(min_scene)
        for frame in frames:
            if isinstance(frame, Offline):
                yield Reading(_wall_time(time.monotonic()), current or previous, bool(current))
                previous, current = current or previous, None
                continue
            if current is None:  # what was seen before a loss says nothing of the present
                smoother, tracker = Smoother(min_scene), model.roll_tracker()
                gate = MotionGate(model)
            prediction = gate.classify(frame, tracker.expected())
            roll = tracker.feed(frame.time, prediction.up())
            index, confidence = smoother.feed(frame.time, prediction.scores())
            label, setting = model.scene(index, smoother.recent)
            if changed := label != current:
                previous, current = current or previous, label
            captured = _wall_time(frame.time)
            yield Reading(
                captured, previous, changed, label, confidence, setting, roll, prediction, frame
            )


def events(
    model: Model,
    source: str | os.PathLike[str] | int | None = None,
    *,
    fps: float = DEFAULT_FPS,
    min_scene: float = DEFAULT_MIN_SCENE,
    video_fps: float | None = None,
    track: int | None = None,
    ca: str | os.PathLike[str] | None = None,
) -> Generator[Reading, None, None]:
    """Yield what `edgescene run` reports: changes of scene, and the source's losses and returns.

    `source` is a URL, a video file or a webcam. Without one it is the camera. `video_fps`,
    `track` and `ca` are as in `live.source`.
    """
    if source is not None:
        frames = live.source(source, Pace(fps), video_fps, track=track, ca=ca)
    elif (video_fps, track, ca) == (None, None, None):
        frames = live.camera(Pace(fps))
    else:
        raise ValueError("video_fps, track and ca need a source")
    with closing(watch(model, frames, min_scene)) as readings:
        yield from (reading for reading in readings if reading.changed)


def _wall_time(moment: float) -> datetime:
    # Worked out each time: a Pi has no battery clock, so its date jumps when the network comes up.
    return datetime.fromtimestamp(time.time() - time.monotonic() + moment, UTC).astimezone()
