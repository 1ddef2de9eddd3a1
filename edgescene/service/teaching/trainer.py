"""Training in another process, and putting its model in place only if all has gone well."""

import dataclasses
import logging
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from edgescene.core.mount import Mount
from edgescene.errors import EdgesceneError, InputError
from edgescene.service.model_file import ModelFile
from edgescene.service.teaching import worker
from edgescene.service.teaching.folder import MODEL, OWN
from edgescene.util.atomic import cannot_write, make_folder, replacing

log = logging.getLogger(__name__)

_MOST_WARNINGS = 10


@dataclasses.dataclass
class Progress:
    """How the latest training goes, or went."""

    is_running: bool = False
    stage: str = "Starting"
    share: float = 0.0
    warnings: list[str] = dataclasses.field(default_factory=list)
    error: str | None = None
    recall: dict[str, float] | None = None  # once its model is running


class Trainer:
    """Trains a teach folder's model, one training at a time, and keeps the model before."""

    def __init__(self, folder: Path, file: ModelFile, normalize: str | None) -> None:
        self._folder, self._file, self._normalize = folder, file, normalize
        self._model, self._previous = folder / MODEL, folder / OWN / "previous.edgescene"
        self.progress, self._lock = Progress(), threading.RLock()
        self._next: tuple[Mount, Callable[[], None]] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._started, self._is_cancelled = 0.0, False

    @property
    def can_go_back(self) -> bool:
        """Whether there is another model. Before the first taught one, that is the settings' own."""
        return os.path.exists(self._model) or os.path.exists(self._previous)

    def prepare(self) -> subprocess.Popen[bytes]:
        """Start the process ahead of its job, since loading the libraries takes seconds."""
        with self._lock:
            is_stale = time.monotonic() - self._started > worker.IDLE / 2
            if self._process and not self.progress.is_running and is_stale:
                self._end_process()
            if self._process is None:
                self._started = time.monotonic()
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", worker.__name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    bufsize=0,
                    start_new_session=True,  # Ctrl-C is for the service, which then ends it
                )
            return self._process

    def train(self, mount: Mount, on_success: Callable[[], None]) -> None:
        """Train now, or else after the training that is under way."""
        with self._lock:
            self._next = mount, on_success
            if not self.progress.is_running:
                self.prepare()
                self.progress = Progress(is_running=True)
                threading.Thread(target=self._work, daemon=True).start()

    def cancel(self) -> None:
        """Stop training. The running model stays."""
        with self._lock:
            self._next, self._is_cancelled = None, self.progress.is_running
            if self._process and self.progress.is_running:
                self._process.kill()
            else:
                self._end_process()

    def go_back(self) -> None:
        """Exchange the running model for the one before. Doing so again undoes it."""
        with self._lock:
            if not self.can_go_back:
                raise InputError("there is no earlier model")
            self.cancel()
            self._install(self._previous if self._previous.exists() else None)
            self.progress.recall, self.progress.error, self.progress.warnings = None, None, []

    def _work(self) -> None:
        while True:
            with self._lock:
                job, self._next, self._is_cancelled = self._next, None, False
                if job is None:
                    self.progress.is_running = False
                    return
                self.progress, process = Progress(is_running=True), self.prepare()
            try:
                self._run(process, *job)
            except (EdgesceneError, OSError) as error:
                self.progress.error = str(error).replace(f"{self._folder}{os.sep}", "")
                log.warning("training has failed, and the running model goes on: %s", error)
            finally:
                self._end_process()

    def _run(
        self, process: subprocess.Popen[bytes], mount: Mount, on_success: Callable[[], None]
    ) -> None:
        assert process.stdin and process.stdout
        shutil.rmtree(drafts := self._folder / OWN / "training", ignore_errors=True)
        make_folder(drafts)
        arguments = dataclasses.asdict(mount) | {"lens": mount.lens and str(mount.lens)}
        job = worker.Job(str(self._folder), str(drafts / MODEL), self._normalize, arguments)
        with suppress(BrokenPipeError):  # it has ended, and its output says why
            process.stdin.write(msgspec.json.encode(job) + b"\n")
        last = worker.Message()
        for line in process.stdout:
            last = msgspec.json.decode(line, type=worker.Message)
            if last.stage:
                self.progress.stage, self.progress.share = last.stage, last.share
            elif not last.warning:
                break  # and do not wait for it to unload its libraries
            elif len(self.progress.warnings) < _MOST_WARNINGS:
                self.progress.warnings.append(last.warning.replace(f"{self._folder}{os.sep}", ""))
        with self._lock:
            if self._is_cancelled:
                return
            if last.recall is None:
                raise InputError(last.error or "training was cut short; memory may have run out")
            self._install(drafts / MODEL)
            on_success()
            self.progress.recall = last.recall

    def _install(self, new: Path | None) -> None:
        """With no file, the settings' own model runs again."""
        self._file.checked(new or self._file.paths[-1])
        try:
            old = self._model.read_bytes() if self._model.exists() else None
            if new:
                new.replace(self._model)
            else:
                self._model.unlink()
            if old is None:
                self._previous.unlink(missing_ok=True)
        except OSError as error:
            raise cannot_write(self._model, error) from error
        self._file.reload()
        if old is not None:
            with replacing(self._previous) as draft:
                draft.write_bytes(old)

    def _end_process(self) -> None:
        with self._lock:
            if process := self._process:
                with process:
                    process.kill()
            self._process = None
