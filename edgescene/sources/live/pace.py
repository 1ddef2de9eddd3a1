"""When a live source hands over its frames."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Real

DEFAULT_FPS = 5.0


@dataclass(frozen=True)
class Pace:
    """At most `fps` frames a second, for `duration` seconds from the first.

    Attributes:
        patient: never give up on a camera, even if it is not there at the start.
        stop: set it, from any thread, and the frames end.
    """

    fps: float = DEFAULT_FPS
    duration: float = math.inf
    patient: bool = False
    stop: threading.Event = field(default_factory=threading.Event, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not all(isinstance(value, Real) for value in (self.fps, self.duration)):
            raise TypeError("fps and duration must be numbers")
        if not (0 < self.fps < math.inf and self.duration > 0):
            raise ValueError("fps and duration must be more than 0")

    def ticks(self) -> Iterator[float]:
        """Sleep until each frame is due, and give the seconds gone. A missed turn is lost."""
        start, due = time.monotonic(), 0.0
        while due < self.duration - 1e-9 and not self.is_stopped_by(start + due):
            yield due
            due = max(due + 1 / self.fps, time.monotonic() - start)

    def is_stopped_by(self, moment: float) -> bool:
        """Sleep until `time.monotonic()` reaches a moment, and say whether `stop` came first."""
        return self.stop.wait(min(moment - time.monotonic(), threading.TIMEOUT_MAX))


def sleep_until(moment: float) -> None:
    """Sleep until `time.monotonic()` reaches a moment."""
    time.sleep(max(0, moment - time.monotonic()))


class Rate:
    """How often something has happened of late, which is expected `fps` times a second."""

    def __init__(self, fps: float) -> None:
        self._period, self._window = 1 / fps, max(2, 3 / fps)
        self._times: deque[float] = deque(maxlen=20)

    def tick(self) -> None:
        """Count one occurrence, now."""
        self._times.append(time.monotonic())

    def value(self) -> float:
        """Return the times a second. It starts to fall as soon as one is overdue."""
        now = time.monotonic()
        if not (times := [each for each in self._times.copy() if now - each < self._window]):
            return 0.0
        return (len(times) - 1) / (max(times[-1], now - self._period) - times[0] + 1e-9)
