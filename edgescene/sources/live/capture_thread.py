"""One opening of a live feed, drained in a thread, since drivers and sockets queue the unread."""

import threading
import time
from contextlib import closing

from edgescene.core.frame import Frame
from edgescene.errors import CameraError
from edgescene.sources.live.feed import PolledFeed


class Reader:
    """It holds only the newest frame.

    Attributes:
        heard: when the feed last gave a sign of life, or else when it was started.
        ended: whether the feed is over, by itself or with a `failure`.
    """

    def __init__(self, feed: PolledFeed) -> None:
        self._news = threading.Condition()
        self._frame: Frame | None = None
        self._stopping = False
        self.heard = self.started = time.monotonic()
        self.has_delivered = self.ended = False
        self.failure: Exception | None = None
        self._thread = threading.Thread(target=self._drain, args=[feed], daemon=True)
        self._thread.start()

    def take(self, timeouts: float) -> Frame | None:
        """A frame that has not been taken, if one is there or comes in time."""
        with self._news:
            self._news.wait_for(lambda: self._frame or self.ended, timeouts)
            frame, self._frame = self._frame, None
        return frame

    def stop(self, timeouts: float) -> None:
        """It lets go of its device when its read returns, which a stuck one may never do."""
        self._stopping = True
        self._thread.join(timeouts)

    def _drain(self, feed: PolledFeed) -> None:
        try:
            with closing(feed):
                for frame in feed:
                    if self._stopping:
                        break
                    with self._news:
                        self.heard, self.has_delivered = time.monotonic(), True
                        self._frame = frame or self._frame
                        self._news.notify()
        except CameraError as error:
            self.failure = CameraError(str(error))  # its traceback would keep the feed's frames
        except Exception as error:
            self.failure = error  # for the thread that takes the frames
        finally:
            with self._news:
                self.ended = True
                self._news.notify()
