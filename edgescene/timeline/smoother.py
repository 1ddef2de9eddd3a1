"""A steady scene from live scores, looking only at the past."""

import math

import numpy as np
from numpy.typing import NDArray

DEFAULT_MIN_SCENE = 2.0  # seconds
# All set by eye.
CLEAR_LEAD = 1.3  # times the score of the present scene
_NARROW_LEAD_COUNTS = 0.1  # of its time, so that scores that hover at a tie do not flicker
_FORGETTING = 2  # seconds of a rival's lead that are undone by one of the present scene's


def checked_min_scene(seconds: float) -> float:
    """Return `seconds`, or raise `ValueError` if it cannot be the length of a scene."""
    if not 0 <= seconds < math.inf:
        raise ValueError(f"min_scene must be 0 or more seconds, not {seconds}")
    return seconds


class Smoother:
    """Changes scene once a rival has clearly led the frames for `min_scene` seconds.

    It is a cumulative sum (CUSUM) of time and not of scores, so a sure blip cannot outweigh an
    unsure scene, and the frame rate does not change the outcome. The first scores settle the scene
    at once, unless there is a `scene` to carry on from.

    >>> smoother, hall, garden = Smoother(2), np.float32([1, 0]), np.float32([0, 1])
    >>> [smoother.feed(time, scores)[0] for time, scores in enumerate([hall] + 3 * [garden])]
    [0, 0, 1, 1]

    Attributes:
        recent: each scene's recent mean score.
        is_settled: false while the last frame speaks clearly for another scene.
    """

    def __init__(self, min_scene: float = DEFAULT_MIN_SCENE, scene: int | None = None) -> None:
        self._min_scene, self._scene = checked_min_scene(min_scene), scene
        self._time: float | None = None
        self._leads: dict[int, float] = {}  # seconds, for each rival
        self.recent: NDArray[np.float64] = np.zeros(0)
        self.is_settled = True

    def feed(self, time: float, scores: NDArray[np.float32]) -> tuple[int, float]:
        """Add a frame's scores, and return the index of the scene and its recent mean score."""
        leader = int(scores.argmax())
        if self._time is None:
            passed, self.recent = 0.0, scores.astype(np.float64)
        else:
            passed, memory = max(0, time - self._time), self._min_scene / 4
            kept = math.exp(-passed / memory) if memory else 0
            self.recent = kept * self.recent + (1 - kept) * scores
        scene = leader if self._scene is None else self._scene
        # One frame alone is never a scene, however long the gap before it.
        seconds = min(passed, self._min_scene / 2)
        is_clear = bool(scores[leader] > CLEAR_LEAD * scores[scene])
        if leader == scene:
            undone = _FORGETTING * seconds
            self._leads = {k: lead - undone for k, lead in self._leads.items() if lead > undone}
        else:
            seconds *= 1 if is_clear else _NARROW_LEAD_COUNTS
            self._leads[leader] = self._leads.get(leader, 0) + seconds
            if self._leads[leader] >= self._min_scene - seconds / 2:  # to the nearest frame
                scene, self._leads = leader, {}
        self._scene, self._time, self.is_settled = scene, time, leader == scene or not is_clear
        return scene, float(self.recent[scene])
