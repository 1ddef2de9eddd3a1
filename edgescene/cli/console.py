"""What `run` prints. It goes through threads, since a pipe or a terminal can stop taking text."""

import logging
import os
import sys
from collections.abc import Callable

from edgescene.cli.footer import Footer, erase
from edgescene.cli.settings import Settings
from edgescene.device.loop import Reading
from edgescene.outputs.records import Record, event_record, frame_record, jsonl_writer
from edgescene.outputs.table import live_table
from edgescene.service.background_queue import BackgroundQueue
from edgescene.sources.live.pace import Rate
from edgescene.util.escape import for_terminal

_WAITING_LINES = 1000


class Console(logging.Handler):
    """Prints `run`'s records and status line, and while it is open the library's messages."""

    def __init__(self, settings: Settings, labels: tuple[str, ...]) -> None:
        super().__init__()
        self._every_frame, self._rate, self._footer = (
            settings.every_frame,
            Rate(settings.fps),
            Footer(),
        )
        # Not sys.stdout: if a thread is stuck in that at exit, Python aborts.
        stream = open(  # noqa: SIM115 (it lasts as long as the process)
            sys.stdout.fileno(), "w", 1, "utf-8", "backslashreplace", "", closefd=False
        )
        self._write = (
            jsonl_writer(stream) if settings.format == "jsonl" else live_table(stream, labels)
        )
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

    def publish(self, reading: Reading) -> None:
        """Queue a reading's record and status line."""
        if self._every_frame and (reading.frame or reading.changed):
            self._records.put(frame_record(reading))
        elif reading.changed:
            self._records.put(event_record(reading))
        if self._has_footer:
            text = self._status(reading)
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

    def _status(self, reading: Reading) -> str:
        if reading.prediction is None:
            return "offline"
        self._rate.tick()
        guesses = ", ".join(f"{label} {share:.0%}" for label, share in reading.prediction.top(3))
        return f"{reading.label} | {self._rate.value():.1f} frames/s | now: {guesses}"
