"""The service's threads: one for each source, while the caller's looks for new model files."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from edgescene.errors import EdgesceneError
from edgescene.service.watch import Watch
from edgescene.sources.live.feed import LiveFeed, Offline
from edgescene.sources.live.pace import Pace

log = logging.getLogger(__name__)

_POLL = 0.5  # seconds between looks at the model files
_CLOSING = 4.0  # seconds for the sources to release their cameras


class Source(NamedTuple):
    """A camera, stream or file, which is decoded once for all its watches."""

    frames: LiveFeed
    pace: Pace
    watches: list[Watch]


def run_sources(sources: list[Source], is_wanted: Callable[[], bool]) -> bool:
    """Run until every source has ended, or `is_wanted` says no. Return whether none has failed.

    Raises:
        EdgesceneError: if there is one watch, and it fails. Of several, the others go on.
    """
    watches = [watch for source in sources for watch in source.watches]
    threads = [_SourceThread(source, len(watches) == 1) for source in sources]
    try:
        for thread in threads:
            thread.start()
        while (running := [each for each in threads if each.is_alive()]) and is_wanted():
            running[0].join(_POLL)
            if any(thread.fatal for thread in threads):
                break
            for watch in watches:
                watch.file.poll()
    finally:
        deadline = time.monotonic() + _CLOSING
        for source in sources:
            source.pace.stop.set()
        for thread in filter(_SourceThread.is_alive, threads):
            thread.join(max(0, deadline - time.monotonic()))
    for thread in threads:
        if thread.fatal:
            raise thread.fatal
    return not any(thread.has_failed for thread in threads)


class _SourceThread(threading.Thread):
    def __init__(self, source: Source, is_alone: bool) -> None:
        super().__init__(daemon=True)
        self._source, self._is_alone = source, is_alone
        self._troubled: set[Watch] = set()
        self.fatal: Exception | None = None
        self.has_failed = False

    def run(self) -> None:
        try:
            self._follow()
        except Exception as error:
            self.fatal = error
        for watch in self._source.watches:
            watch.has_ended = True

    def _follow(self) -> None:
        frames, pace, watches = self._source
        try:
            with closing(frames):
                for frame in frames:
                    for watch in watches:
                        try:
                            watch.feed(frame, pace.fps)
                            self._troubled.discard(watch)
                        except EdgesceneError as error:  # a lens for another size, say
                            self._fail(watch, error)
        except EdgesceneError as error:
            for watch in watches:
                self._fail(watch, error)

    def _fail(self, watch: Watch, error: EdgesceneError) -> None:
        if self._is_alone:
            raise error
        if watch not in self._troubled:
            log.warning("%s: %s", watch.name, error)
        self._troubled.add(watch)
        self.has_failed = True
        watch.feed(Offline(str(error)), math.inf)
