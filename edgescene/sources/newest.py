"""Reading a live feed without falling behind it."""

import threading
from collections.abc import Generator
from contextlib import closing

from edgescene.errors import CameraError
from edgescene.sources.frame import Frame
from edgescene.sources.pace import Pace

# Opens its device at the first `next`, and releases it when closed.
Feed = Generator[Frame, None, None]

READ_TIMEOUT = 8.0  # seconds after which a feed should give up by itself, and clean up
_SILENCE = 10.0  # seconds without a frame after which it is abandoned
_OPENING = 30.0  # importing picamera2 and starting a camera is slow on a small Pi
_CLOSING = 3.0  # a stuck read must not hold up the exit


def newest(feed: Feed, pace: Pace, name: str, silence: float = _SILENCE) -> Feed:
    """The feed's newest frame at each tick. Older ones are dropped, and none comes twice."""
    reader = _Reader(feed, name)
    try:
        reader.wait(_OPENING)
        for _ in pace.ticks():
            if (frame := reader.take(silence)) is None:
                return
            yield frame
    finally:
        reader.stop()


class _Reader:
    """Drains a feed in a thread, since drivers and sockets queue whatever is left unread."""

    def __init__(self, feed: Feed, name: str) -> None:
        self._name = name
        self._news = threading.Condition()
        self._frame: Frame | None = None
        self._failure: Exception | None = None
        self._ended = self._stopping = self._stuck = False
        self._thread = threading.Thread(target=self._drain, args=[feed], daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> None:
        with self._news:
            if not self._news.wait_for(lambda: self._frame or self._ended, seconds):
                self._stuck = True
                raise CameraError(
                    f"{self._name}: no frame for {seconds:g} s; check its cable or connection"
                )

    def take(self, seconds: float) -> Frame | None:
        """A frame not yet taken, or None when the feed has come to its natural end."""
        with self._news:
            self.wait(seconds)
            frame, self._frame = self._frame, None
        if frame is None and self._failure:
            raise self._failure
        return frame

    def stop(self) -> None:
        self._stopping = True
        self._thread.join(0 if self._stuck else _CLOSING)

    def _drain(self, feed: Feed) -> None:
        try:
            with closing(feed):
                for frame in feed:
                    if self._stopping:
                        break
                    with self._news:
                        self._frame = frame
                        self._news.notify()
        except Exception as error:
            self._failure = error  # raised again in the thread that takes the frames
        finally:
            with self._news:
                self._ended = True
                self._news.notify()
