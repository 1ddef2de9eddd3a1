"""`record`, fed with the frames of a watch that is running."""

import queue
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from edgescene.core.frame import Frame
from edgescene.core.mount import Mount
from edgescene.device.recording import DEFAULT_COUNT, DEFAULT_DURATION, OF_A_STILL_VIEW, record
from edgescene.errors import EdgesceneError
from edgescene.service.teaching.library import Library
from edgescene.sources.live.feed import LiveFeed

# Seconds between pictures: at least, and of a view that does not change.
_GAPS = 0.4, DEFAULT_DURATION / OF_A_STILL_VIEW


class Recorder:
    """One recording of a label, in a thread of its own."""

    def __init__(self, library: Library, label: str, mount: Mount) -> None:
        self._library, self._label, self._mount = library, label, mount
        self._count, self._end = 0, time.monotonic() + DEFAULT_DURATION
        self._failure: str | None = None
        self._waiting: queue.Queue[Frame] = queue.Queue(1)
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        """Whether it still takes frames."""
        return self._thread.is_alive()

    def offer(self, frame: Frame) -> None:
        """Pass on a frame, unless the last one is still being saved."""
        with suppress(queue.Full):
            self._waiting.put_nowait(frame)

    def stop(self) -> None:
        """End it, and wait for the last picture to be written."""
        self._end = 0
        self._thread.join()

    def summary(self) -> dict[str, object]:
        """Return how far it has come, and any cause for which it ended early or with nothing."""
        return {
            "label": self._label,
            "count": self._count,
            "seconds_left": round(max(0, self._end - time.monotonic())),
            "is_running": self.is_running,
            "error": self._failure,
        }

    def _frames(self) -> LiveFeed:
        while time.monotonic() < self._end and self._count < DEFAULT_COUNT:
            with suppress(queue.Empty):
                yield self._waiting.get(timeout=0.1)

    def _work(self) -> None:
        last: Path | None = None
        pictures = record(self._frames(), self._library.folder, self._label, self._mount, *_GAPS)
        try:
            with closing(pictures):
                for path in pictures:
                    self._count, last = self._count + 1, path
                    self._library.check_room()
        except EdgesceneError as error:
            self._failure = str(error)
        if last:
            self._library.recorded(last.parent, self._count)
        elif not self._failure:
            self._failure = "nothing was recorded, as the camera was offline or its picture blank"
