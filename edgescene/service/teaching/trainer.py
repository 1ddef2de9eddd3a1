"""Training in another process, and putting its model in place only if all has gone well."""

import dataclasses
import logging
import os
import re
import shutil
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from edgescene.core.mount import Mount
from edgescene.errors import EdgesceneError, InputError
from edgescene.service.model_file import TAUGHT_MODEL, ModelFile
from edgescene.service.teaching.folder import OWN
from edgescene.service.teaching.worker import Job, Message
from edgescene.service.teaching.worker_process import WorkerProcess
from edgescene.util.atomic import cannot_write, make_folder, replacing

log = logging.getLogger(__name__)

_MOST_WARNINGS = 10


class Training(NamedTuple):
    """What to ask of `export`. `on_success` gets each label's recall, and may return a remark."""

    mount: Mount
    normalize: str
    labels: tuple[str, ...] | None
    on_success: Callable[[dict[str, float]], str | None]


@dataclasses.dataclass
class Progress:
    """How the latest training goes, or went."""

    is_running: bool = False
    stage: str = "Starting"
    share: float = 0.0
    warnings: list[str] = dataclasses.field(default_factory=list)
    error: str | None = None
    has_succeeded: bool = False
    remark: str | None = None


class Trainer:
    """Trains a teach folder's model, and keeps the model before."""

    def __init__(self, folder: Path, file: ModelFile, process: WorkerProcess) -> None:
        self._folder, self._file, self.process = folder, file, process
        self._model, self._previous = folder / TAUGHT_MODEL, folder / OWN / "previous.edgescene"
        self.progress, self._lock = Progress(), threading.RLock()
        self._next: Training | None = None
        self._cancelled = threading.Event()

    @property
    def can_go_back(self) -> bool:
        """Whether there is another model. The settings' own came before the first taught one."""
        return os.path.exists(self._model) or os.path.exists(self._previous)

    def train(self, training: Training) -> None:
        """Train now, in place of any training that is under way."""
        with self._lock:
            self.cancel()
            self._next = training
            if not self.progress.is_running:
                self.progress = Progress(is_running=True)
                threading.Thread(target=self._work, daemon=True).start()

    def cancel(self) -> None:
        """Stop training. The running model stays."""
        with self._lock:
            self._next = None
            self._cancelled.set()
            self.process.stop(str(self._folder))

    def go_back(self, to_the_start: bool = False) -> None:
        """Exchange the running model for the one before, or for the settings' own."""
        with self._lock:
            if not self.can_go_back:
                raise InputError("there is no earlier model")
            self.cancel()
            self._install(self._previous if self._previous.exists() and not to_the_start else None)
            self.progress = Progress(self.progress.is_running)

    def _work(self) -> None:
        while True:
            with self._lock:
                training, self._next = self._next, None
                if training is None:
                    self.progress.is_running = False
                    return
                self._cancelled.clear()
                self.progress = Progress(is_running=True)
            try:
                self._run(training)
            except (EdgesceneError, OSError, ValueError) as error:
                self.progress.error = self._for_the_page(str(error))
                log.warning("training has failed, and the running model goes on: %s", error)

    def _run(self, training: Training) -> None:
        shutil.rmtree(drafts := self._folder / OWN / "training", ignore_errors=True)
        make_folder(drafts)
        mount, normalize, labels, on_success = training
        arguments = dataclasses.asdict(mount) | {"lens": mount.lens and str(mount.lens)}
        job = Job(str(self._folder), str(drafts / TAUGHT_MODEL), normalize, arguments, labels)
        last = Message()
        with closing(self.process.run(job, self._cancelled)) as messages:
            for last in messages:
                if last.stage:
                    self.progress.stage, self.progress.share = last.stage, last.share
                elif not last.warning:
                    break  # and do not wait for it to unload its libraries
                elif len(self.progress.warnings) < _MOST_WARNINGS:
                    self.progress.warnings.append(self._for_the_page(last.warning))
        with self._lock:
            if self._cancelled.is_set():
                return
            if last.recall is None:
                raise InputError(last.error or "training was cut short; memory may have run out")
            self._install(drafts / TAUGHT_MODEL)
            self.progress.remark = on_success(last.recall)
            self.progress.has_succeeded = True

    def _for_the_page(self, message: str) -> str:
        short = message.replace(f"{self._folder}{os.sep}", "").removeprefix(f"{self._folder}: ")
        return re.sub("give (it as )?--region", "draw a region", short)

    def _install(self, new: Path | None) -> None:
        """With no file, the settings' own model runs again."""
        self._file.checked(new or self._file.paths[-1])
        try:
            old = self._model.read_bytes() if self._model.exists() else None
            if new:
                new.replace(self._model)
            else:
                self._model.unlink(missing_ok=True)
            if old is None:
                self._previous.unlink(missing_ok=True)
        except OSError as error:
            raise cannot_write(self._model, error) from error
        self._file.reload()
        if old is not None:
            with replacing(self._previous) as draft:
                draft.write_bytes(old)
