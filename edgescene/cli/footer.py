"""A progress bar or status line at the foot of a terminal. Elsewhere nothing is shown."""

import os
import sys
import time
from contextlib import AbstractContextManager

from edgescene.util.escape import for_terminal

_ERASE_LINE = "\r\x1b[K"
_NO_WRAP, _WRAP = "\x1b[?7l", "\x1b[?7h"
_REDRAW = 0.1  # seconds
_BAR_WIDTH = 24


class Footer(AbstractContextManager["Footer"]):
    """One line on standard error. Call `erase` before printing anything else."""

    def __init__(self, delay: float = 0.0) -> None:
        """Work that takes less than `delay` seconds shows nothing."""
        self._stage, self._stage_started = "", time.monotonic()
        self._next_draw = self._stage_started + delay

    def __exit__(self, *_: object) -> None:
        erase()

    def status(self, text: str) -> None:
        """Show a line of text, unless one was shown within the last tenth of a second."""
        if sys.stderr.isatty() and time.monotonic() >= self._next_draw:
            self._next_draw = time.monotonic() + _REDRAW
            _draw(f"{_NO_WRAP}{for_terminal(text)}{_WRAP}")

    def progress(self, stage: str, share: float) -> None:
        """Show a bar and the time left. `share` goes from 0 to 1 in each stage."""
        if stage != self._stage:
            self._stage, self._stage_started = stage, time.monotonic()
        bar = ("#" * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
        left = (time.monotonic() - self._stage_started) * (1 - share) / share if share else 0
        self.status(f"{stage} [{bar}] {share:.0%}, {left // 60:.0f}:{int(left % 60):02} left")


def erase() -> None:
    """Clear the footer's line, so that other text can take it."""
    if sys.stderr.isatty():
        _draw("")


def _draw(text: str) -> None:
    os.write(sys.stderr.fileno(), (_ERASE_LINE + text).encode())
