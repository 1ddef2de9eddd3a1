"""One opening of a live feed, drained in a thread, since drivers and sockets queue the unread."""

import threading
import time
from contextlib import closing

from edgescene.core.frame import Frame
from edgescene.errors import CameraError
from edgescene.sources.live.feed import PolledFeed


class CaptureThread:
    """Reads a feed as fast as it comes, and holds only the newest frame.

    Attributes:
        last_alive: when the feed last gave a sign of life, or else when it was started.
        ended: whether the feed is over, by itself or with a `failure`.
    """

    def __init__(self, feed: PolledFeed) -> None:
        self._changed = threading.Condition()
        self._frame: Frame | None = None
        self._stopping = False
        self.last_alive = self.started = time.monotonic()
        self.has_delivered = self.ended = False
        self.failure: Exception | None = None
        self._thread = threading.Thread(target=self._drain, args=[feed], daemon=True)
        self._thread.start()

    def take(self, timeout: float) -> Frame | None:
        """Return a frame that has not been taken, or None after `timeout` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self._frame or self.ended, timeout)
            frame, self._frame = self._frame, None
        return frame

    def stop(self, timeout: float) -> None:
        """Ask the thread to release its device. A stuck read may keep it from doing so."""
        self._stopping = True
        self._thread.join(timeout)

    def _drain(self, feed: PolledFeed) -> None:
        try:
            with closing(feed):
                for frame in feed:
                    if self._stopping:
                        break
                    with self._changed:
                        self.last_alive, self.has_delivered = time.monotonic(), True
                        self._frame = frame or self._frame
                        self._changed.notify()
        except CameraError as error:
            self.failure = CameraError(str(error))  # its traceback would keep the feed's frames
        except Exception as error:
            self.failure = error  # for the thread that takes the frames
        finally:
            with self._changed:
                self.ended = True
                self._changed.notify()
