"""A large network in a thread of its own, so that a live loop need not wait for it."""

import copy
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

from edgescene.core.frame import Frame
from edgescene.features.extractor import FrameFeatures
from edgescene.model.feature_cache import FeatureCache, Key
from edgescene.model.prediction import Prediction

if TYPE_CHECKING:
    from edgescene.model.model import Model

_JITTER = 0.5  # seconds by which a camera's clock may seem to gain on ours

Timed = tuple[float, Prediction]


class _Request(NamedTuple):
    key: Key
    answer: Future[tuple[FrameFeatures, float]]  # with the seconds that it took
    started: float


class BackgroundClassifier:
    """Classifies one camera's frames from a `FeatureCache`, which a second thread fills.

    An answer counts only for frames that are like the one that it was asked about. Frames that have
    none yet are held back for up to `patience` seconds, and then count as `unknown`.
    """

    def __init__(self, model: "Model", patience: float) -> None:
        self._model, self._patience = model, patience
        self._cache, self._pool = FeatureCache(model), ThreadPoolExecutor(1)
        self._request: _Request | None = None
        self._held: list[Key] = []
        self._latency = 0.0

    @property
    def is_busy(self) -> bool:
        """Whether an answer is still to be collected, even if nothing moves."""
        return self._request is not None

    def classify(
        self, frame: Frame, roll: float | None, gap: float
    ) -> tuple[Prediction, list[Timed]]:
        """Return the frame's prediction, and those that are no longer held back, in order.

        Args:
            frame: with its mount applied.
            roll: in degrees, if it is known.
            gap: the seconds since the camera's last frame.
        """
        key = self._cache.key_of(frame, None if roll is None else math.radians(roll))
        may_wait = gap > 2 * self._latency or self._is_ahead(frame)
        self._collect(may_wait)
        prediction, is_hit = self._cache.lookup(key)
        if not (is_hit or self._request):
            # The caller may fill the frame's buffer again.
            answer = self._pool.submit(self._ask, copy.deepcopy(frame), key)
            self._request = _Request(key, answer, time.monotonic())
            if may_wait:
                self._collect(wait=True)
                prediction = self._cache.lookup(key).prediction
        own = prediction or self._model.unanswered(key.oriented)
        since = self._held[0].time if self._held else key.time
        if not prediction and self._request and 0 <= key.time - since < self._patience:
            self._held.append(key)
            return own, []
        held, self._held = self._held, []
        return own, [*((each.time, self._best(each)) for each in held), (key.time, own)]

    def _is_ahead(self, frame: Frame) -> bool:
        """Frames that come faster than they were taken are from a file, which can wait."""
        if self._request is None:
            return False
        passed = time.monotonic() - self._request.started
        return frame.time - self._request.key.time > passed + _JITTER

    def _ask(self, frame: Frame, key: Key) -> tuple[FrameFeatures, float]:
        started = time.monotonic()
        return self._model.observer.completed(frame, key.oriented), time.monotonic() - started

    def _collect(self, wait: bool) -> None:
        if (request := self._request) and (wait or request.answer.done()):
            self._request = None
            features, self._latency = request.answer.result()
            self._cache.add(request.key, features)

    def _best(self, key: Key) -> Prediction:
        return self._cache.lookup(key).prediction or self._model.unanswered(key.oriented)
