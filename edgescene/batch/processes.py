"""Classifying thousands of pictures in processes, as threads would mostly wait for the GIL."""

import os
import signal
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from pathlib import Path

from edgescene.batch.job import Job, Outcome, Outcomes, Progress
from edgescene.errors import EdgesceneError
from edgescene.model.model import Model

_CHUNK = 16  # pictures that go to a worker at once
_job: Job  # in a worker, as is the model
_model: Model


def run_in_processes(
    job: Job, files: Sequence[Path], processes: int, progress: Progress
) -> Outcomes:
    """Yield an outcome for each file, in order."""
    pool = ProcessPoolExecutor(processes, get_context("spawn"), _prepare_worker, (job,))
    try:
        for done, outcome in enumerate(pool.map(_run, files, chunksize=_CHUNK), 1):
            progress(done / len(files))
            yield outcome
    except BrokenExecutor as error:
        raise EdgesceneError(
            "a worker process was killed, perhaps for lack of memory; try fewer --threads"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker(job: Job) -> None:
    global _job, _model
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the run
    warnings.filterwarnings("ignore", module=r"PIL\.")  # of odd metadata, as in the parent
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    _job, _model = job, job.load_model()


def _end_with_the_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(path: Path) -> Outcome:
    return _job.run(_model, path)
