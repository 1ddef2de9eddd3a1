"""Parallel maps that keep their order and use bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result", covariant=True)


class Pending(Protocol[Result]):
    """A future, from a thread pool, a process pool or Dask."""

    def result(self) -> Result:
        """Wait for the result and return it."""


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(started: Iterable[Pending[Result]], ahead: int) -> Iterator[Result]:
    """Yield futures' results in order, starting at most `ahead` beyond the one awaited."""
    waiting: deque[Pending[Result]] = deque()
    for future in started:
        waiting.append(future)
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def threaded(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int
) -> Generator[Result, None, None]:
    """Map `work` over `items` in threads. Closing the generator cancels what has not begun."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from in_order((pool.submit(work, item) for item in items), ahead)
    finally:
        pool.shutdown(cancel_futures=True)
