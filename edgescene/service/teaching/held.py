"""Frames that someone may yet give a label: those of recent events, and those that were tapped."""

import threading

from edgescene.core.mount import Mount
from edgescene.device.recording import encode_picture
from edgescene.errors import InputError
from edgescene.model.tracker import Reading
from edgescene.outputs.records import event_record
from edgescene.service.background_queue import BackgroundQueue
from edgescene.service.status import RECENT_EVENTS
from edgescene.service.teaching.folder import name_by_time

_MOST = RECENT_EVENTS + 8


class HeldFrames:
    """JPEGs in memory, under the time of their record.

    Each is held with the frame after it: a new label needs two pictures, and among hundreds one
    alone may be outweighed.
    """

    def __init__(self, mount: Mount) -> None:
        self._mount, self._lock = mount, threading.Lock()
        self._held: dict[str, dict[str, bytes]] = {}
        self._lacks_next: str | None = None
        self._saving: BackgroundQueue[tuple[str, Reading]]
        self._saving = BackgroundQueue("--teach", lambda job: self._keep(*job), RECENT_EVENTS)

    def publish(self, reading: Reading) -> None:
        """Keep a frame if it is an event's, or follows one that is held."""
        key, self._lacks_next = self._lacks_next, None
        if reading.frame and reading.changed:
            key = self._lacks_next = _key(reading)
        if reading.frame and key:
            self._saving.put((key, reading))

    def close(self) -> None:
        """End the thread that encodes."""
        self._saving.close()

    def hold(self, reading: Reading) -> str:
        """Keep the latest frame, and return its key."""
        self._keep(key := _key(reading), reading)
        self._lacks_next = key
        return key

    def keys(self) -> list[str]:
        """Return the keys, oldest first."""
        return list(self._held)

    def jpegs(self, key: str) -> dict[str, bytes]:
        """Return a frame and the next, by their names under a label; or raise `InputError`."""
        if not (jpegs := self._held.get(key)):
            raise InputError("that picture is too old, and is no longer kept")
        return jpegs

    def _keep(self, key: str, reading: Reading) -> None:
        assert reading.frame
        new = {name_by_time(reading.time): encode_picture(reading.frame, self._mount)}
        with self._lock:
            held = self._held | {key: self._held.get(key, {}) | new}
            self._held = dict([*held.items()][-_MOST:])


def _key(reading: Reading) -> str:
    return str(event_record(reading)["time"])
