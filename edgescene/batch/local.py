"""Files side by side on this machine."""

import math
import os
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from edgescene.batch.job import Job, Outcome
from edgescene.batch.journal import Journal
from edgescene.model.model import Model
from edgescene.util.parallel import threaded

_AHEAD = 2000  # files; a long video must not idle the other threads, and results are small


class _StoppedError(Exception):
    pass


def threads_for(index: int, sizes: Sequence[int], total: int, threads: int) -> int:
    """How many threads a video gets: its share by size, so that all end together."""
    share = math.ceil(threads * sizes[index] / total)
    # The last files of a long list also get those that the files before them leave idle.
    return max(share, threads // (len(sizes) - index) if index >= threads else 1, 1)


def run_here(
    job: Job,
    model: Model,
    files: Sequence[Path],
    threads: int,
    journal: Journal,
    progress: Callable[[float], None],
) -> Generator[Outcome, None, None]:
    """An outcome for each file, in order. `progress` counts them by size."""
    sizes = [each.stat().st_size if os.path.isfile(each) else 1 for each in files]
    total, done, lock, stopping = sum(sizes) or 1, 0.0, threading.Lock(), threading.Event()

    def one(index: int) -> Outcome:
        path, reported = files[index], 0.0

        def advance(share: float) -> None:
            nonlocal done, reported
            if stopping.is_set():
                raise _StoppedError
            with lock:
                done, reported = done + (share - reported) * sizes[index], share
                progress(done / total)

        key = journal.key(path)
        if (outcome := journal.recall(key)) is None:
            own = threads_for(index, sizes, total, threads)
            journal.note(key, outcome := job.run(model, path, own, advance))
        advance(1)
        return outcome

    outcomes = threaded(one, range(len(files)), min(threads, len(files)) or 1, _AHEAD)
    with closing(outcomes), ExitStack() as on_leaving:
        on_leaving.callback(stopping.set)
        yield from outcomes
