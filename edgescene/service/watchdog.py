"""Telling systemd that the live loop is still running (sd_notify)."""

import logging
import os
import socket
import time

from edgescene.model.tracker import Reading
from edgescene.service.watch import Watch

log = logging.getLogger(__name__)


class Watchdog:
    """A sink that resets systemd's watchdog timer. All the watches share it."""

    def __init__(self, address: str, watches: list[Watch]) -> None:
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._watches = watches
        self._sent: float | None = None
        self._has_failed = False
        # At a very low frame rate, readings come further apart than the unit's timeout.
        fps = min(watch.fps for watch in watches)
        self._timeout = max(int(os.environ.get("WATCHDOG_USEC", 0)), round(3e6 / fps))

    def publish(self, reading: Reading) -> None:
        """Report the status, at most once a second."""
        if self._sent is None and "WATCHDOG_USEC" in os.environ:
            self._send(f"WATCHDOG_USEC={self._timeout}")
        if self._sent is None or time.monotonic() - self._sent > 1:
            self._sent = time.monotonic()
            lost = ", ".join(watch.name for watch in self._watches if watch.name and watch.trouble)
            status = f"offline: {lost}" if lost else reading.status
            self._send(f"READY=1\nWATCHDOG=1\nSTATUS={status}")

    def close(self) -> None:
        """Report that the service is stopping."""
        self._send("STOPPING=1")
        self._socket.close()

    def _send(self, message: str) -> None:
        try:
            self._socket.sendto(message.encode(), self._address)
        except OSError as error:
            if not self._has_failed:
                log.warning("systemd cannot be told that all is well: %s", error.strerror or error)
            self._has_failed = True
