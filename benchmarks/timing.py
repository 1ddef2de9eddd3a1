"""Timing that is fair on a noisy machine."""

import time
from collections.abc import Callable

import numpy as np


def interleaved(contenders: dict[str, Callable[[], object]], rounds: int) -> dict[str, np.ndarray]:
    """Milliseconds for each call. Contenders take turns, so that a slow spell hits them all.

    Each thus finds the caches cold, as in a live loop.
    """
    times = {name: np.empty(rounds) for name in contenders}
    for turn in range(rounds):
        for name, call in contenders.items():
            started = time.perf_counter()
            call()
            times[name][turn] = (time.perf_counter() - started) * 1000
    return times


def report(title: str, times: dict[str, np.ndarray], baseline: str) -> None:
    print(f"\n{title}\n{'':52}{'median ms':>10}{'5% to 95%':>22}{'speed':>9}")
    for name, each in times.items():
        low, median, high = np.percentile(each, [5, 50, 95])
        speed = np.median(times[baseline]) / median
        print(f"{name:52}{median:10.3f}{f'{low:.3f} to {high:.3f}':>22}{speed:8.2f}x")
