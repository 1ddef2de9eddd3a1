"""When a live source hands over its frames."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

DEFAULT_FPS = 5.0


@dataclass(frozen=True)
class Pace:
    """At most `fps` frames a second, for `duration` seconds from the first."""

    fps: float = DEFAULT_FPS
    duration: float = math.inf

    def __post_init__(self) -> None:
        if not all(isinstance(value, Real) for value in (self.fps, self.duration)):
            raise TypeError("fps and duration must be numbers")
        if not (0 < self.fps < math.inf and self.duration > 0):
            raise ValueError("fps and duration must be more than 0")

    def ticks(self) -> Iterator[float]:
        """Sleep until each frame is due, and give the seconds gone. A missed turn is lost."""
        start, due = time.monotonic(), 0.0
        while due < self.duration - 1e-9:
            sleep_until(start + due)
            yield due
            due = max(due + 1 / self.fps, time.monotonic() - start)


def sleep_until(moment: float) -> None:
    """Sleep until `time.monotonic()` reaches a moment."""
    time.sleep(max(0, moment - time.monotonic()))


class Rate:
    """How often something has happened of late, in times a second."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=20)

    def tick(self) -> None:
        """Count one occurrence, now."""
        self._times.append(time.monotonic())

    def value(self) -> float:
        """Return the rate over the last 20 occurrences."""
        times = self._times.copy()
        return (len(times) - 1) / (times[-1] - times[0] + 1e-9) if times else 0.0
