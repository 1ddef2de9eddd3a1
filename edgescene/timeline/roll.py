"""The camera's roll over time."""

import cmath
import math

_MEMORY = 0.1  # seconds; a hand can turn a camera by 90 degrees in one
_SURE = 0.5
# Snow, or lights on dark ground, look like this far more often than a camera really hangs so.
_UPSIDE_DOWN = math.radians(150)


def degrees(up: complex) -> float | None:
    return math.degrees(cmath.phase(up)) if up else None


def seems_upside_down(up: complex) -> bool:
    return abs(cmath.phase(up)) >= _UPSIDE_DOWN


class RollTracker:
    """A mean of recent estimates, each weighted by its confidence. They are `Prediction.up()`."""

    def __init__(self) -> None:
        self._up = 0j
        self._time: float | None = None

    def expected(self) -> float | None:
        """The roll by which to level the next frame: 0 when unsure, and None before the first."""
        if self._time is None:
            return None
        believable = abs(self._up) >= _SURE and not seems_upside_down(self._up)
        return degrees(self._up) if believable else 0.0

    def feed(self, time: float, up: complex) -> float | None:
        kept = 0 if self._time is None else math.exp(-max(0, time - self._time) / _MEMORY)
        self._up, self._time = kept * self._up + (1 - kept) * up, time
        return degrees(self._up) if up else None
