"""Work side by side, with results in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result", covariant=True)


class Pending(Protocol[Result]):
    def result(self) -> Result: ...


def cores() -> int:
    """That this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(started: Iterable[Pending[Result]], ahead: int) -> Iterator[Result]:
    """Takes no more than `ahead` beyond the one that is waited for, so memory stays bounded."""
    waiting: deque[Pending[Result]] = deque()
    for each in started:
        waiting.append(each)
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def threaded(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int
) -> Generator[Result, None, None]:
    """Closing it drops the work that has not begun, and waits for the rest."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from in_order((pool.submit(work, item) for item in items), ahead)
    finally:
        pool.shutdown(cancel_futures=True)
