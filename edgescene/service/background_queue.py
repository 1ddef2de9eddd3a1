"""A bounded queue with a worker thread, so that a slow output cannot hold up the camera."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

log = logging.getLogger(__name__)

Item = TypeVar("Item")


class BackgroundQueue(Generic[Item]):
    """Hands items to `deliver` in a thread of its own. Past `limit`, the oldest are dropped.

    Attributes:
        failure: what `deliver` last raised, unless it has worked since.
    """

    def __init__(self, name: str | None, deliver: Callable[[Item], object], limit: int) -> None:
        """Log failures under `name`, once each time that they begin."""
        self._name, self._deliver = name, deliver
        self._waiting: deque[Item] = deque(maxlen=limit)
        self._changed = threading.Condition()
        self._closing = self._is_dropping = False
        self._delivered = 0
        self.failure: Exception | None = None
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def put(self, item: Item) -> None:
        """Add an item without waiting."""
        with self._changed:
            is_full = len(self._waiting) == self._waiting.maxlen
            self._waiting.append(item)
            self._changed.notify()
        if is_full and not self._is_dropping and self._name:
            self._is_dropping = True
            log.warning("%s cannot keep up, so it misses the oldest events", self._name)

    def close(self, timeout: float = 2.0) -> None:
        """Wait for what is left, as long as one item in `timeout` seconds gets through."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        delivered = None
        while self._thread.is_alive() and delivered != self._delivered:
            delivered = self._delivered
            self._thread.join(timeout)
        if self._waiting and self._name:
            log.warning("%s was too slow for the last %d events", self._name, len(self._waiting))

    def _work(self) -> None:
        while True:
            with self._changed:
                self._is_dropping = self._is_dropping and bool(self._waiting)
                self._changed.wait_for(lambda: self._waiting or self._closing)
                if not self._waiting:
                    return
                item = self._waiting.popleft()
            try:
                self._deliver(item)
                self.failure = None
            except Exception as error:  # whatever it is, the next item gets its chance
                if self._name and not self.failure and not isinstance(error, BrokenPipeError):
                    log.warning("%s: %s", self._name, error)
                self.failure = error
            del item  # which may hold a frame, and the next may be hours away
            self._delivered += 1
