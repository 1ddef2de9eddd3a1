"""The camera's roll over time."""

import cmath
import math

# Set by reasoning, and checked on the tuning scenes of export/builtin/cameras.toml.
_MEMORY = 0.1  # seconds; a hand can turn a camera by 90 degrees in one
_LONG_MEMORY = 5.0  # for how the camera is mounted
_SURE = 0.5
_UPSIDE_DOWN = math.radians(150)


def degrees(up: complex) -> float | None:
    """Return the angle of a roll vector, or None if it has no length."""
    return math.degrees(cmath.phase(up)) if up else None


def seems_upside_down(up: complex) -> bool:
    """Say whether a roll vector is within 30 degrees of upside down."""
    return abs(cmath.phase(up)) >= _UPSIDE_DOWN


class RollTracker:
    """Means of the recent estimates, which are `Prediction.up()`, weighted by their confidence.

    A short mean follows a moving camera. A long one says how it is mounted: it stands in for an
    unsure estimate, and only it can say that the camera is upside down. Without
    `tells_upside_down`, the network takes snow for sky, and the camera counts as mounted upright.
    """

    def __init__(self, tells_upside_down: bool = False) -> None:
        self._tells_upside_down = tells_upside_down
        self._up = self._mounted = self._reported = 0j
        self._time: float | None = None
        self._weight = 0.0  # of the estimates in the long mean

    def expected(self) -> float | None:
        """Return the degrees by which to level the next frame, or None before the first."""
        if self._time is None:
            return None
        is_sure = abs(self._up) >= _SURE and self._agrees_with_mount()
        return degrees(self._up if is_sure else self._mount())

    def feed(self, time: float, up: complex) -> float | None:
        """Add a frame's estimate, and return the tracked roll in degrees."""
        passed = math.inf if self._time is None else max(0, time - self._time)
        self._up = up + math.exp(-passed / _MEMORY) * (self._up - up)
        self._weight = 1 + math.exp(-passed / _LONG_MEMORY) * self._weight
        self._mounted += (up - self._mounted) / self._weight
        self._time = time
        # A camera passes through the angles between. A sudden half turn is a misjudged frame.
        is_sudden = self._reported != 0 and seems_upside_down(self._up / self._reported)
        if not (self._tells_upside_down and is_sudden) or self._agrees_with_mount():
            self._reported = self._up
        return degrees(self._reported) if up else None

    def _mount(self) -> complex:
        return self._mounted if self._tells_upside_down and abs(self._mounted) >= _SURE else 1

    def _agrees_with_mount(self) -> bool:
        return seems_upside_down(self._up) == seems_upside_down(self._mount())
