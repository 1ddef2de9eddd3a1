"""The service's side of the process that trains."""

import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import suppress

import msgspec

from edgescene.service.teaching import worker


class WorkerProcess:
    """Runs one job at a time for all the watches, since a Pi has memory for no more."""

    def __init__(self) -> None:
        self._lock, self._turn = threading.RLock(), threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._job: worker.Job | None = None
        self._started = 0.0

    def prepare(self) -> subprocess.Popen[bytes]:
        """Start the process ahead of its job, since loading the libraries takes seconds."""
        with self._lock:
            is_stale = time.monotonic() - self._started > worker.IDLE / 2
            if self._process and not self._job and (is_stale or self._process.poll() is not None):
                self._end()
            if self._process is None:
                self._started = time.monotonic()
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", worker.__name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    process_group=0,  # Ctrl-C is for the service, which then ends it
                )
            return self._process

    def run(
        self, job: worker.Job, cancelled: threading.Event
    ) -> Generator[worker.Message, None, None]:
        """Wait for the job's turn, and yield its messages. Closing this ends the process."""
        with self._turn:
            try:
                with self._lock:
                    if cancelled.is_set():
                        return
                    process, self._job = self.prepare(), job
                assert process.stdin and process.stdout
                with suppress(BrokenPipeError), process.stdin:  # else its output says why it ended
                    process.stdin.write(msgspec.json.encode(job) + b"\n")
                for line in process.stdout:
                    yield msgspec.json.decode(line, type=worker.Message)
            finally:
                self._end()

    def stop(self, data: str) -> None:
        """Kill the process if it is training on this folder."""
        with self._lock:
            if self._process and self._job and self._job.data == data:
                self._process.kill()

    def close(self) -> None:
        """End a process that waits for a job."""
        with self._lock:
            if not self._job:
                self._end()

    def _end(self) -> None:
        with self._lock:
            if self._process:
                with self._process:
                    self._process.kill()
            self._process = self._job = None
