"""The interface of the live loop's outputs, and the one that acts on each event."""

from pathlib import Path
from typing import Protocol

from edgescene.model.tracker import Reading
from edgescene.outputs.records import Record, event_record
from edgescene.service.background_queue import BackgroundQueue
from edgescene.service.command import run_command
from edgescene.service.snapshots import Snapshots

_WAITING_EVENTS = 16


class Sink(Protocol):
    """An output of the live loop."""

    def publish(self, reading: Reading) -> None:
        """Take a reading, without making the loop wait."""

    def close(self) -> None:
        """Send what is left, and release everything."""


def named(record: Record, name: str | None) -> Record:
    """Return a record with its watch's name, if that has one."""
    return record if name is None else {"name": name, **record}


class OnChange:
    """Saves a snapshot at each event, and then runs the user's command, which is told its path."""

    def __init__(self, snapshots: Snapshots | None, command: str | None, name: str | None) -> None:
        self._snapshots, self._command, self._name = snapshots, command, name
        self._saving = BackgroundQueue("--snapshots", self._save, _WAITING_EVENTS)
        self._running = BackgroundQueue("--on-change", self._run, _WAITING_EVENTS)

    def publish(self, reading: Reading) -> None:
        """Queue a reading if it is an event."""
        if reading.changed:
            self._saving.put(reading)

    def close(self) -> None:
        """Wait for the queued snapshots and commands."""
        self._saving.close()
        self._running.close()

    def _save(self, reading: Reading) -> None:
        path = None
        try:
            path = self._snapshots.save(reading) if self._snapshots else None
        finally:
            self._running.put((named(event_record(reading), self._name), path))

    def _run(self, event: tuple[Record, Path | None]) -> None:
        if self._command:
            run_command(self._command, *event)
