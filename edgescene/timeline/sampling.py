"""Which frames between two key frames have to be looked at."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

_LONGEST_STEP = 0.25  # seconds; a boundary is then within half of that of its cut
_LONGEST_REACH = 4.0
# How much probability may move between two readings that count as one scene.
_WITH_ANOTHER_LABEL, _WITH_THE_SAME_LABEL = 0.2, 0.5
# Between frames that look this alike, only a leap is a change, and not a classifier in two minds.
_ALIKE, _LEAP = 0.6, 0.7


class Timed(Protocol):
    @property
    def time(self) -> float: ...


Picture = TypeVar("Picture", bound=Timed)


class Sample(NamedTuple):
    time: float
    scores: NDArray[np.float32]
    up: complex
    signature: NDArray[np.float32] | None = (
        None  # features whose cosine says how alike two frames look
    )


class Grid(NamedTuple):
    """Time is divided into cells, each of which takes the scores of the frame at its middle.

    Attributes:
        step: the length of a cell. The shortest scene is a whole number of them, so a scene of just
            that length is never a cell short.
        reach: the widest gap between samples in which no scene can hide.
    """

    step: float
    reach: float

    @classmethod
    def for_scenes_of(cls, seconds: float) -> "Grid":
        if seconds < _LONGEST_STEP:
            return cls(max(seconds, _LONGEST_STEP / 2), 0)
        return cls(seconds / math.ceil(seconds / _LONGEST_STEP), min(seconds, _LONGEST_REACH))

    @property
    def stride(self) -> float:
        """Between samples while nothing changes."""
        return max(min(self.reach, 1), self.step)

    def cells(self, start: float, end: float) -> tuple[float, int]:
        """The first middle of a cell from `start` on, and how many lie before `end`."""
        first, last = (math.ceil(max(each - 1e-6, 0) / self.step - 0.5) for each in (start, end))
        return (first + 0.5) * self.step, last - first


def moved(first: Sample, second: Sample) -> float:
    """The share of probability that lies elsewhere in the second, unless that is mere wavering."""
    share = float(np.abs(first.scores - second.scores).sum() / 2)
    if share < _LEAP and first.signature is not None and second.signature is not None:
        lengths = np.linalg.norm(first.signature) * np.linalg.norm(second.signature)
        if first.signature @ second.signature > _ALIKE * lengths:
            return 0
    return share


def survey(
    first: Sample,
    last: Sample | None,
    end: float,
    between: Iterable[Picture],
    look: Callable[[Picture], Sample],
    grid: Grid,
) -> list[Sample]:
    """Samples from `first` up to `end`, where `last` was seen unless the video is over.

    Frames are taken from `between` only while the ends disagree or lie too far apart.
    """
    samples, passed = [first], []

    def is_settled() -> bool:
        gap = end - samples[-1].time
        if last is None:
            return gap < 0.7 * grid.reach
        return gap < grid.reach + 0.01 and not _differ(samples[-1], last)

    if is_settled():
        return samples
    for picture in between:
        if picture.time - samples[-1].time < grid.stride - 1e-6:
            passed.append(picture)
            continue
        sample = look(picture)
        samples += [*_narrowed(samples[-1], passed, sample, look), sample]
        passed = []
        if is_settled():
            return samples
    if passed and last is None:
        last = look(passed.pop())
        return [*samples, *_narrowed(samples[-1], passed, last, look), last]
    return [*samples, *_narrowed(samples[-1], passed, last or first, look)]


def _narrowed(
    before: Sample, between: Sequence[Picture], after: Sample, look: Callable[[Picture], Sample]
) -> Iterator[Sample]:
    """Halve the gap until the change lies between two neighbours."""
    if between and _differ(before, after):
        half = len(between) // 2
        middle = look(between[half])
        yield from _narrowed(before, between[:half], middle, look)
        yield middle
        yield from _narrowed(middle, between[half + 1 :], after, look)


def _differ(first: Sample, second: Sample) -> bool:
    same = first.scores.argmax() == second.scores.argmax()
    return moved(first, second) > (_WITH_THE_SAME_LABEL if same else _WITH_ANOTHER_LABEL)


def filled(samples: Sequence[Sample], moments: Iterable[float]) -> Iterator[Sample]:
    """For each moment its own sample, or a blend of the two on either side, which then agree."""
    at = 0
    for moment in moments:
        while at + 1 < len(samples) and samples[at + 1].time <= moment + 1e-6:
            at += 1
        before, after = samples[at], samples[min(at + 1, len(samples) - 1)]
        share = (
            0.0 if after is before else max(moment - before.time, 0) / (after.time - before.time)
        )
        scores = before.scores + np.float32(share) * (after.scores - before.scores)
        yield Sample(moment, scores, before.up + share * (after.up - before.up), before.signature)
