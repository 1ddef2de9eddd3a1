"""A steady scene from live scores, looking only at the past."""

import math

import numpy as np
from numpy.typing import NDArray

DEFAULT_MIN_SCENE = 2.0  # seconds
_CLEAR_LEAD = 1.3  # times the score of the present scene; set by eye


def checked_min_scene(seconds: float) -> float:
    """Return `seconds`, or raise `ValueError` if it cannot be the length of a scene."""
    if not 0 <= seconds < math.inf:
        raise ValueError(f"min_scene must be 0 or more seconds, not {seconds}")
    return seconds


class Smoother:
    """Changes scene only after the present one has been clearly beaten for `min_scene` seconds.

    Everything is measured in seconds, so the frame rate does not change the outcome. The first
    scores settle the scene at once, unless there is a `scene` to carry on from.

    >>> smoother, hall, garden = Smoother(2), np.float32([1, 0]), np.float32([0, 1])
    >>> [smoother.feed(time, scores)[0] for time, scores in enumerate([hall] + 4 * [garden])]
    [0, 0, 0, 1, 1]
    """

    def __init__(self, min_scene: float = DEFAULT_MIN_SCENE, scene: int | None = None) -> None:
        self._min_scene = checked_min_scene(min_scene)
        self._scene = scene
        self._time = 0.0
        self.recent: NDArray[np.float64] = np.zeros(0)  # each scene's recent mean score
        self._beaten_since: float | None = None
        self._since_beaten: NDArray[np.float64] = np.zeros(0)

    def feed(self, time: float, scores: NDArray[np.float32]) -> tuple[int, float]:
        """Add a frame's scores, and return the index of the scene and its recent mean score."""
        if self._scene is None:
            self._scene = int(scores.argmax())
        if not len(self.recent):
            self.recent = scores.astype(np.float64)
        else:
            memory = self._min_scene / 4
            kept = math.exp(-max(0, time - self._time) / memory) if memory else 0
            self.recent = kept * self.recent + (1 - kept) * scores
        self._scene = self._next_scene(self._scene, time, scores)
        self._time = time
        return self._scene, float(self.recent[self._scene])

    def _next_scene(self, scene: int, time: float, scores: NDArray[np.float32]) -> int:
        leader = int(self.recent.argmax())
        if self.recent[leader] <= _CLEAR_LEAD * self.recent[scene]:
            self._beaten_since = None
            return scene
        if self._beaten_since is None:
            self._beaten_since, self._since_beaten = time, np.zeros(len(scores))
        self._since_beaten += scores
        # Rivals may take turns to lead. The successor must lead both now and over the whole time,
        # or a place that was only passed through would be reported.
        if time - self._beaten_since < self._min_scene or leader != self._since_beaten.argmax():
            return scene
        self._beaten_since = None
        return leader
