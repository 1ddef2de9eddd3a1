"""Keeping a live feed going: its newest frame at each tick, and a new opening after each loss."""

import logging
import math
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass

from edgescene.core.frame import Frame
from edgescene.errors import CameraError
from edgescene.sources.live.capture_thread import CaptureThread
from edgescene.sources.live.feed import READ_TIMEOUT, LiveFeed, Offline, PolledFeed
from edgescene.sources.live.pace import Pace, sleep_until

log = logging.getLogger(__name__)

_POLL = 0.5  # seconds between looks at the clock
_MAX_STUCK = 3  # threads, each of which holds memory and a file
_CLOSING = 2.0  # seconds; a stuck read must not hold up the exit


@dataclass(frozen=True)
class Timeouts:
    """How long to wait for a live source, in seconds.

    Attributes:
        silence: without a frame, after which the source is lost.
        opening: for the first frame. Importing picamera2 and starting a camera is slow on a Pi.
        first_pause: before opening it again. This doubles with each failure, up to `longest_pause`.
        stuck: for which a stuck read may keep a device from being opened again.
    """

    silence: float = READ_TIMEOUT + 1.5
    opening: float = 30.0
    first_pause: float = 0.5
    longest_pause: float = 8.0
    stuck: float = math.inf


DEFAULT_TIMEOUTS = Timeouts()


def with_reconnect(
    open_feed: Callable[[], PolledFeed],
    pace: Pace,
    name: str,
    timeouts: Timeouts = DEFAULT_TIMEOUTS,
) -> LiveFeed:
    """Yield a feed's newest frame at each tick, or `Offline` while it is opened again.

    Older frames are dropped, and none comes twice.

    Raises:
        CameraError: if the first opening fails, or if stuck reads cannot be left behind; but
            not at a patient pace.
    """
    session, pause = _Session(pace, name, timeouts), timeouts.first_pause
    abandoned: list[CaptureThread] = []
    while not session.is_over():
        capture, cause = CaptureThread(open_feed()), None
        try:
            cause = yield from session.follow(capture)
        finally:
            capture.stop(0 if cause else _CLOSING)
        if cause is None:
            return
        yield session.lost(cause)

        abandoned = [old for old in (*abandoned, capture) if not old.ended]
        held_for = time.monotonic() - abandoned[0].last_alive if abandoned else 0
        if len(abandoned) > _MAX_STUCK or (held_for > timeouts.stuck and not capture.has_delivered):
            cause = f"{name}: a read is stuck and does not let go; start edgescene again"
            if not pace.patient:
                raise CameraError(cause)
            log.warning("%s", cause)
            while not (session.is_over() or any(old.ended for old in abandoned)):
                time.sleep(_POLL)
                yield Offline(cause)
        # One that fails soon after each opening is not hammered either.
        if capture.last_alive - capture.started > timeouts.longest_pause:
            pause = timeouts.first_pause
        resume, pause = time.monotonic() + pause, min(2 * pause, timeouts.longest_pause)
        while time.monotonic() < resume and not session.is_over():
            sleep_until(min(resume, time.monotonic() + _POLL))
            yield Offline(cause)


class _Session:
    """What lasts from one opening to the next. Its duration counts from the first frame."""

    def __init__(self, pace: Pace, name: str, timeouts: Timeouts) -> None:
        self._pace, self._name, self._timeouts = pace, name, timeouts
        self._end: float | None = None
        self._offline: Offline | None = None

    def is_over(self) -> bool:
        is_late = self._end is not None and time.monotonic() >= self._end
        return is_late or self._pace.stop.is_set()

    def lost(self, cause: str) -> Offline:
        if self._end is None and not self._pace.patient:
            raise CameraError(cause)
        self._end = self._end or time.monotonic() + self._pace.duration
        if self._offline is None:
            log.warning("%s (trying again until it is back)", cause)
        self._offline = Offline(cause)
        return self._offline

    def follow(self, capture: CaptureThread) -> Generator[Frame | Offline, None, str | None]:
        """Returns why the source was lost, or None if it or our time has come to an end."""
        due, poll = 0.0, min(_POLL, self._timeouts.silence / 4)
        while not self.is_over():
            if time.monotonic() < due and not capture.ended:
                sleep_until(min(due, time.monotonic() + poll))
                if self.is_over():
                    return None
            has_ended = capture.ended  # first, so that a last frame is not missed
            frame = capture.take(poll) if time.monotonic() >= due or has_ended else None
            allowed = self._timeouts.silence if capture.has_delivered else self._timeouts.opening
            is_stale = (now := time.monotonic()) - capture.last_alive > allowed
            if is_stale and not has_ended:
                return f"{self._name}: no frame for {allowed:g} s; check its cable or connection"
            if frame and not is_stale:
                if self._offline:
                    log.warning("%s is back", self._name)
                self._offline, self._end = None, self._end or now + self._pace.duration - 1e-3
                due = max((due or now) + 1 / self._pace.fps, now)  # a missed turn is lost
                yield frame
            elif has_ended:
                if capture.failure and not isinstance(capture.failure, CameraError):
                    raise capture.failure
                return str(capture.failure) if capture.failure else None
            elif self._offline:
                yield self._offline
        return None
