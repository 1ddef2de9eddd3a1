"""Frames in, readings out, for as long as the source lasts."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime

from edgescene.errors import CameraError
from edgescene.model.model import Model
from edgescene.model.prediction import Prediction, Setting
from edgescene.sources.newest import Feed
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, Smoother


@dataclass(frozen=True)
class Reading:
    """The state of things after one frame, or after the source was lost.

    Attributes:
        time: when the frame was captured, in the local time zone.
        label: the steady scene; None when offline.
        previous: the scene before this one; None at first.
        changed: whether `label` differs from that of the last reading. These are the events.
        prediction: this frame's own, before smoothing; None when offline.
    """

    time: datetime
    label: str | None
    confidence: float | None
    setting: Setting | None
    previous: str | None
    changed: bool
    prediction: Prediction | None


def watch(model: Model, frames: Feed, min_scene: float = DEFAULT_MIN_SCENE) -> Iterator[Reading]:
    """A reading for each frame of a source from `edgescene.sources.live`, which this closes.

    Raises:
        CameraError: if the source fails. One that had been working gives an offline reading first.
    """
    smoother = Smoother(min_scene)
    current = previous = None
    try:
        with closing(frames):
            for frame in frames:
                prediction = model.classify(frame)
                index, confidence = smoother.feed(frame.time, prediction.scores())
                label, setting = model.scene(index)
                if changed := label != current:
                    previous, current = current, label
                captured = _on_the_clock(frame.time)
                yield Reading(captured, label, confidence, setting, previous, changed, prediction)
    except CameraError:
        if current is not None:
            yield Reading(_on_the_clock(time.monotonic()), None, None, None, current, True, None)
        raise


def _on_the_clock(moment: float) -> datetime:
    # Worked out each time: a Pi has no battery clock, so its date jumps when the network comes up.
    return datetime.fromtimestamp(time.time() - time.monotonic() + moment, UTC).astimezone()
