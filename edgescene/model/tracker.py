"""Following one camera over time: frames in, steady readings out."""

import dataclasses
import math
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from edgescene.core.frame import Frame
from edgescene.model.background import BackgroundClassifier, Timed
from edgescene.model.motion_gate import MotionGate
from edgescene.model.prediction import UNKNOWN, Prediction, Setting
from edgescene.sources.live.feed import Offline
from edgescene.sources.loading import AnyPicture, as_frame
from edgescene.timeline.sampling import SAFE_LEAD, lead_of
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, Smoother, checked_min_scene

if TYPE_CHECKING:
    from edgescene.model.model import Model

_LONGEST_HOLD = 0.5  # seconds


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
            It is `unknown` while a large network has yet to answer about a new view.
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


class Tracker:
    """Smooths one camera's labels, follows its roll, and skips frames in which nothing moves.

    `Model.tracker` makes one. Frames are only read, so several trackers may be given the same.

    Attributes:
        model: set it, from any thread, and the next frame goes to the new model. The scene carries
            on, and changes only as it would have: after `min_scene` seconds of another. If the new
            model lacks its label, the next frame decides.
    """

    def __init__(
        self, model: "Model", min_scene: float = DEFAULT_MIN_SCENE, every_frame: bool = True
    ) -> None:
        self.model, self._min_scene = model, checked_min_scene(min_scene)
        self._every_frame = every_frame
        self._label: str | None = None
        self._previous: str | None = None
        self._start(model)

    def update(self, picture: AnyPicture, seconds: float) -> Reading:
        """Add a picture of any kind that `Model.classify` takes, and return the scene after it.

        Args:
            seconds: when it was taken, on any clock: `time.monotonic()`, or its place in a video.
        """
        frame = as_frame(picture, self.model.mount, self.model.observer.detail)
        return self._read(dataclasses.replace(frame, time=seconds), datetime.now().astimezone())

    def feed(self, frame: Frame | Offline) -> Reading:
        """Add whatever a source from `edgescene.sources.live` yields."""
        if isinstance(frame, Offline):
            return self.lost()
        return self._read(frame, _wall_time(frame.time))

    def lost(self) -> Reading:
        """Note that the source is lost. What it showed says nothing of the next picture."""
        reading = self._reading(datetime.now().astimezone(), None)
        if reading.changed:
            self._start(self.model)
        return reading

    def _start(self, model: "Model") -> None:
        labels = (*model.labels, UNKNOWN)
        scene = labels.index(self._label) if self._label in labels else None
        self._running, self._smoother = model, Smoother(self._min_scene, scene)
        self._gate, self._roll = MotionGate(), model.roll_tracker()
        self._background = BackgroundClassifier(model, self._min_scene) if model.is_large else None
        self._time = -math.inf  # so the first frame has time to wait for a large network
        self._hold = 0.0

    def _read(self, frame: Frame, captured: datetime) -> Reading:
        if (model := self.model) is not self._running:
            self._start(model)
        for seconds, each in self._classify(model, frame):
            self._scene = self._smoother.feed(seconds, each.scores())
        self._time, (index, confidence) = frame.time, self._scene
        roll = self._roll.feed(frame.time, self._prediction.up())
        label, setting = model.scene(index, self._smoother.recent)
        return self._reading(captured, label, confidence, setting, roll, self._prediction, frame)

    def _classify(self, model: "Model", frame: Frame) -> list[Timed]:
        """Set the frame's prediction, and return those that are ready for smoothing."""
        mounted, background = model.mount.apply(frame), self._background
        # A repeated prediction must not make a blip last.
        may_skip = self._smoother.is_settled and not (background and background.is_busy)
        if self._gate.passes(mounted, may_skip, self._hold):
            roll = self._roll.expected()
            if background:
                self._prediction, ready = background.classify(
                    mounted, roll, frame.time - self._time
                )
                return ready
            self._prediction = model.classify(frame, roll=roll)
            self._hold = self._hold_for(model, self._prediction)
        return [(frame.time, self._prediction)]

    def _hold_for(self, model: "Model", prediction: Prediction) -> float:
        """The seconds for which a prediction stands in for frames that move but look alike."""
        # A change of state looks like any other motion.
        may_hold = not (self._every_frame or model.manifest.fixed_view)
        if may_hold and lead_of(prediction.scores()) >= SAFE_LEAD:
            return min(self._min_scene / 4, _LONGEST_HOLD)
        return 0

    def _reading(self, when: datetime, label: str | None, *details: Any) -> Reading:
        if changed := label != self._label:
            self._previous, self._label = self._label or self._previous, label
        return Reading(when, self._previous, changed, label, *details)


def _wall_time(moment: float) -> datetime:
    # Worked out each time: a Pi has no battery clock, so its date jumps when the network comes up.
    return datetime.fromtimestamp(time.time() - time.monotonic() + moment, UTC).astimezone()
