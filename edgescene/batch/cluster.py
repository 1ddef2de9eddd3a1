"""Classifying on a Dask cluster, whose workers need edgescene and the files at the same paths."""

import logging
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, NamedTuple

from distributed import Client, KilledWorker

from edgescene.batch.job import Job, Outcome, Outcomes, Progress
from edgescene.errors import EdgesceneError
from edgescene.model.model import Model
from edgescene.util.parallel import in_order

log = logging.getLogger(__name__)

_AHEAD = 2000  # files that the scheduler holds at once
_latest: dict[str, Model] = {}  # on a worker: the model of the job that it last worked for


def run_on_cluster(address: str, job: Job, files: Sequence[Path], progress: Progress) -> Outcomes:
    """Yield an outcome for each file, in order. The files of a worker that dies go to another."""
    try:
        with Client(address, timeout=10, set_as_default=False) as client:
            # As a task and not as scattered data, which would be lost with its worker.
            shared, identity = client.submit(_OpaqueJob(job).get), job.identity()
            tasks = (
                _Task(client.submit(_run, shared, identity, path.absolute(), pure=False), path)
                for path in files
            )
            for done, outcome in enumerate(in_order(tasks, _AHEAD), 1):
                progress(done / len(files))
                yield outcome
    except (OSError, ValueError, CancelledError) as error:
        cause = str(error).partition("\n")[0]
        raise EdgesceneError(
            f"{address}: the Dask scheduler cannot be reached ({cause}); check that it runs"
        ) from error


class _OpaqueJob:
    """Keeps Dask from searching the job for futures."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def get(self) -> Job:
        return self._job


class _Task(NamedTuple):
    future: Any
    path: Path

    def result(self) -> Outcome:
        try:
            outcome, messages = self.future.result()
        except KilledWorker:
            return Outcome(None, f"{self.path}: every worker that tried it died; classify it alone")
        for message in messages:
            log.warning("%s", message)
        return Outcome(*outcome)


def _run(job: Job, identity: str, path: Path) -> tuple[Outcome, list[str]]:
    if (model := _latest.get(identity)) is None:
        _latest.clear()
        model = _latest[identity] = job.load_model()
    # The user would not see warnings in a worker's log, so those of this task go back with it.
    logger, thread = logging.getLogger("edgescene"), threading.get_ident()
    handler = BufferingHandler(sys.maxsize)
    handler.addFilter(lambda record: record.thread == thread and record.levelno >= logging.WARNING)
    logger.addHandler(handler)
    try:
        return job.run(model, path), [record.getMessage() for record in handler.buffer]
    finally:
        logger.removeHandler(handler)
