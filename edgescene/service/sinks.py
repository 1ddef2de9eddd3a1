"""The outputs that the settings ask for. None of them ever makes the loop wait."""

import os
import socket
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Protocol

from edgescene.device.loop import Reading
from edgescene.model.model import Model
from edgescene.outputs.records import Record, event_record
from edgescene.service.background_queue import BackgroundQueue
from edgescene.service.command import run_command
from edgescene.service.settings import Settings
from edgescene.service.snapshots import Snapshots
from edgescene.service.watchdog import Watchdog

_WAITING_EVENTS = 16


class Sink(Protocol):
    def offer(self, reading: Reading) -> None: ...
    def close(self) -> None: ...


def open_outlets(settings: Settings, model: Model, opened: ExitStack) -> list[Sink]:
    outlets: list[Sink] = []

    def add(outlet: Sink) -> None:
        outlets.append(opened.enter_context(closing(outlet)))

    if settings.has_preview:
        from edgescene.service.preview import Preview  # servers are slow to load

        # An empty token is refused, unless the environment has a real one.
        token = settings.preview_token or os.environ.get(
            "EDGESCENE_PREVIEW_TOKEN", settings.preview_token
        )
        add(Preview(model, settings.fps, settings.preview_address or "", token))
    if settings.mqtt:
        from edgescene.service.mqtt import Mqtt

        add(Mqtt(settings.mqtt, settings.name or socket.gethostname(), settings.mqtt_ca))
    if settings.snapshots or settings.on_change:
        add(_OnChange(settings, model))
    if address := os.environ.get("NOTIFY_SOCKET"):
        add(Watchdog(address, settings.fps))
    return outlets


class _OnChange:
    """The snapshot comes first, so that the command can be told where it is."""

    def __init__(self, settings: Settings, model: Model) -> None:
        folder, self._command = settings.snapshots, settings.on_change
        self._snapshots = folder and Snapshots(folder, settings.snapshot_limit, model.mount)
        self._saving = BackgroundQueue("--snapshots", self._save, _WAITING_EVENTS)
        self._running = BackgroundQueue("--on-change", self._run, _WAITING_EVENTS)

    def offer(self, reading: Reading) -> None:
        if reading.changed:
            self._saving.put(reading)

    def close(self) -> None:
        self._saving.close()
        self._running.close()

    def _save(self, reading: Reading) -> None:
        path = None
        try:
            path = self._snapshots.save(reading) if self._snapshots else None
        finally:
            self._running.put((event_record(reading), path))

    def _run(self, event: tuple[Record, Path | None]) -> None:
        if self._command:
            run_command(self._command, *event)
