"""Thousands of pictures, in processes. Threads would spend half their time waiting for Python."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from pathlib import Path
from typing import NamedTuple

from edgescene.batch.job import Job, Outcome
from edgescene.batch.journal import Journal
from edgescene.errors import EdgesceneError
from edgescene.model.model import Model
from edgescene.util.parallel import in_order

_AT_ONCE = 16  # pictures
_job: Job  # in a worker, as is the model
_model: Model


def run_in_processes(
    job: Job,
    files: Sequence[Path],
    processes: int,
    journal: Journal,
    progress: Callable[[float], None],
) -> Generator[Outcome, None, None]:
    """An outcome for each file, in order."""
    pool = ProcessPoolExecutor(processes, get_context("spawn"), _prepare, (job,))

    def started() -> Iterator[_Lot]:
        for first in range(0, len(files), _AT_ONCE):
            paths = files[first : first + _AT_ONCE]
            keys = [*map(journal.key, paths)]
            known = [*map(journal.recall, keys)]
            rest = [path for path, outcome in zip(paths, known, strict=True) if outcome is None]
            yield _Lot(journal, keys, known, pool.submit(_run, rest))

    try:
        for number, outcomes in enumerate(in_order(started(), 4 * processes)):
            progress(number * _AT_ONCE / len(files))
            yield from outcomes
    except BrokenExecutor as error:
        raise EdgesceneError(
            "a worker process was killed, perhaps for lack of memory; try fewer --threads"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


class _Lot(NamedTuple):
    journal: Journal
    keys: list[str | None]
    known: list[Outcome | None]
    rest: Future[list[Outcome]]

    def result(self) -> list[Outcome]:
        fresh, outcomes = iter(self.rest.result()), []
        for key, outcome in zip(self.keys, self.known, strict=True):
            if outcome is None:
                self.journal.note(key, outcome := next(fresh))
            outcomes.append(outcome)
        return outcomes


def _prepare(job: Job) -> None:
    global _job, _model
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the run
    warnings.filterwarnings("ignore", module=r"PIL\.")  # of odd metadata, as in the parent
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    _job, _model = job, job.model()


def _end_with_the_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(paths: list[Path]) -> list[Outcome]:
    return [_job.run(_model, path) for path in paths]
