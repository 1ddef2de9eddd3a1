"""What `run` prints. It goes through threads, since a pipe or a terminal can stop taking text."""

import logging
import os
import sys
from collections.abc import Callable

from edgescene.cli.footer import Footer, erase
from edgescene.cli.settings import Settings
from edgescene.model.tracker import Reading
from edgescene.outputs.records import Record, event_record, frame_record, jsonl_writer
from edgescene.outputs.table import live_table
from edgescene.service.background_queue import BackgroundQueue
from edgescene.service.sinks import named
from edgescene.service.watch import Watch
from edgescene.sources.live.pace import Rate
from edgescene.util.escape import for_terminal

_WAITING_LINES = 1000


class Console(logging.Handler):
    """Prints `run`'s records and status line, and while it is open the library's messages."""

    def __init__(self, settings: Settings, watches: list[Watch]) -> None:
        super().__init__()
        self._every_frame, self._rate = settings.every_frame, Rate(settings.fps)
        self._footer, self._scenes = Footer(), {each.name: "starting" for each in watches}
        labels = [label for watch in watches for label in watch.model.labels]
        names = [watch.name for watch in watches if watch.name]
        # Not sys.stdout: if a thread is stuck in that at exit, Python aborts.
        stream = open(  # noqa: SIM115 (it lasts as long as the process)
            sys.stdout.fileno(), "w", 1, "utf-8", "backslashreplace", "", closefd=False
        )
        is_jsonl = settings.format == "jsonl"
        self._write = jsonl_writer(stream) if is_jsonl else live_table(stream, labels, names)
        self._shares_a_screen, self._has_footer = stream.isatty(), sys.stderr.isatty()
        self._records = BackgroundQueue("standard output", self._print, _WAITING_LINES)
        self._messages: BackgroundQueue[Callable[[], object]] = BackgroundQueue(
            None, lambda show: show(), _WAITING_LINES
        )
        self._logger = logging.getLogger("edgescene")
        self._others, self._logger.handlers = self._logger.handlers, [self]

    @property
    def failure(self) -> Exception | None:
        """Why standard output cannot be written, if it cannot."""
        return self._records.failure

    def publish(self, name: str | None, reading: Reading) -> None:
        """Queue a reading's record and status line."""
        if self._every_frame and (reading.frame or reading.changed):
            self._records.put(named(frame_record(reading), name))
        elif reading.changed:
            self._records.put(named(event_record(reading), name))
        if self._has_footer:
            text = self._status(name, reading)
            self._messages.put(lambda: self._footer.status(text))

    def emit(self, record: logging.LogRecord) -> None:
        """Queue a log message for standard error."""
        line = f"edgescene: {for_terminal(record.getMessage())}\n".encode()
        self._messages.put(erase)
        self._messages.put(lambda: os.write(sys.stderr.fileno(), line))

    def finish(self) -> None:
        """Print what is queued, and give logging back to the earlier handlers."""
        self._records.close()
        self._messages.put(erase)
        self._messages.close()
        self._logger.handlers = self._others

    def _print(self, record: Record) -> None:
        if self._shares_a_screen:
            erase()
        self._write(record)

    def _status(self, name: str | None, reading: Reading) -> str:
        if len(self._scenes) > 1:
            self._scenes[name] = reading.label or "offline"
            return " | ".join(f"{each}: {scene}" for each, scene in self._scenes.items())
        if reading.prediction is None:
            return "offline"
        self._rate.tick()
        guesses = ", ".join(f"{label} {share:.0%}" for label, share in reading.prediction.top(3))
        return f"{reading.label} | {self._rate.value():.1f} frames/s | now: {guesses}"
