"""Classifying files side by side, in threads."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from pathlib import Path

from edgescene.batch.job import Job, Outcome, Outcomes, Progress
from edgescene.model.model import Model
from edgescene.util.parallel import threaded

_AHEAD = 2000  # files; a long video must not idle the other threads, and results are small


def threads_for(index: int, sizes: Sequence[int], total: int, threads: int) -> int:
    """Return how many threads a video gets: its share by size, so that all end together."""
    share = math.ceil(threads * sizes[index] / total)
    # The last files of a long list also get those that the files before them leave idle.
    return max(share, threads // (len(sizes) - index) if index >= threads else 1, 1)


def run_in_threads(
    job: Job,
    model: Model,
    files: Sequence[Path],
    threads: int,
    progress: Progress,
    on_finish: Callable[[Path, Outcome], object],
) -> Outcomes:
    """Yield an outcome for each file, in order. `progress` counts the files by size.

    `on_finish` gets each outcome at once, even while a long video holds up those after it.
    """
    sizes = [path.stat().st_size if os.path.isfile(path) else 1 for path in files]
    total, done, lock, stopping = sum(sizes) or 1, 0.0, threading.Lock(), threading.Event()

    def classify(index: int) -> Outcome:
        path, reported = files[index], 0.0

        def advance(share: float) -> None:
            nonlocal done, reported
            if stopping.is_set():
                raise CancelledError
            with lock:
                done, reported = done + (share - reported) * sizes[index], share
                progress(done / total)

        outcome = job.run(model, path, threads_for(index, sizes, total, threads), advance)
        on_finish(path, outcome)
        advance(1)
        return outcome

    outcomes = threaded(classify, range(len(files)), min(threads, len(files)) or 1, _AHEAD)
    with closing(outcomes), ExitStack() as on_leaving:
        on_leaving.callback(stopping.set)
        yield from outcomes
