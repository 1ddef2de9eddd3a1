"""Adaptive sampling: which frames between two key frames have to be classified."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgescene.core.frame import Frame

_LONGEST_STEP = 0.25  # seconds; a boundary is then within half of that of its cut
_LONGEST_REACH = 4.0
# A label that leads by so much probability in two samples holds between them. It was chosen on
# other runs and walks than the `agreement` benchmark has.
SAFE_LEAD = 0.4
# Between frames that look this alike, only a leap is a change, and not a classifier that wavers.
# Both were set by eye.
_ALIKE, _LEAP = 0.6, 0.7


class Sample(NamedTuple):
    """What a model says of the frame at one time.

    Attributes:
        scores: (labels + 1,), as from `Prediction.scores`.
        up: the roll vector.
        embedding: features whose cosine similarity says how alike two frames look.
        fixed_view: the labels are states of one view. All frames then look alike, and a change is
            wherever the best label changes, and nowhere else.
        is_costly: the scores are a large network's, which is asked again only to place a change.
    """

    time: float
    scores: NDArray[np.float32]
    up: complex
    embedding: NDArray[np.float32] | None = None
    fixed_view: bool = False
    is_costly: bool = False


Classify = Callable[[Frame], Sample]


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
        """Return the grid on which scenes of this length are found.

        >>> Grid.for_scenes_of(2.0)
        Grid(step=0.25, reach=2.0)
        """
        if seconds < _LONGEST_STEP:
            return cls(max(seconds, _LONGEST_STEP / 2), 0)
        return cls(seconds / math.ceil(seconds / _LONGEST_STEP), min(seconds, _LONGEST_REACH))

    @property
    def stride(self) -> float:
        """The seconds between samples while nothing changes."""
        return max(min(self.reach, 1), self.step)

    def cells(self, start: float, end: float) -> tuple[float, int]:
        """Return the first middle of a cell from `start` on, and how many lie before `end`."""
        first, last = (math.ceil(max(time - 1e-6, 0) / self.step - 0.5) for time in (start, end))
        return (first + 0.5) * self.step, last - first


def score_change(first: Sample, second: Sample) -> float:
    """Return the total variation distance of two samples' scores, or 0 if they only waver."""
    if first.fixed_view:
        return float(first.scores.argmax() != second.scores.argmax())
    share = float(np.abs(first.scores - second.scores).sum() / 2)
    return 0 if share < _LEAP and _cosine(first, second) > _ALIKE else share


def _cosine(first: Sample, second: Sample) -> float:
    """How alike two frames look; 0 if that is not known."""
    if first.embedding is None or second.embedding is None:
        return 0
    lengths = np.linalg.norm(first.embedding) * np.linalg.norm(second.embedding)
    return float(first.embedding @ second.embedding / (lengths or 1))


def sample_adaptively(
    first: Sample,
    last: Sample | None,
    end: float,
    between: Iterable[Frame],
    classify: Classify,
    grid: Grid,
) -> list[Sample]:
    """Return samples from `first` up to `end`, where `last` lies unless the video is over.

    Frames are taken from `between` only while the ends leave a doubt or lie too far apart.
    """
    samples, skipped = [first], []

    def is_settled() -> bool:
        gap = end - samples[-1].time
        if last is None:
            return gap < 0.7 * grid.reach and _leads_by(samples[-1], SAFE_LEAD)
        return gap < grid.reach + 0.01 and _label_holds(samples[-1], last)

    if is_settled():
        return samples
    for frame in between:
        if frame.time - samples[-1].time < grid.stride - 1e-6:
            skipped.append(frame)
            continue
        sample = classify(frame)
        samples += [*_bisect(samples[-1], skipped, sample, classify), sample]
        skipped = []
        if is_settled():
            return samples
    if skipped and last is None:
        last = classify(skipped.pop())
        return [*samples, *_bisect(samples[-1], skipped, last, classify), last]
    return [*samples, *_bisect(samples[-1], skipped, last or first, classify)]


def _bisect(
    before: Sample, between: Sequence[Frame], after: Sample, classify: Classify
) -> Iterator[Sample]:
    """Halve the gap until the label holds across it, or no frame is left in it."""
    if between and not _label_holds(before, after):
        half = len(between) // 2
        middle = classify(between[half])
        yield from _bisect(before, between[:half], middle, classify)
        yield middle
        yield from _bisect(middle, between[half + 1 :], after, classify)


def _label_holds(first: Sample, second: Sample) -> bool:
    """Whether one label leads in both by more than the frames between are likely to undo."""
    if first.scores.argmax() != second.scores.argmax():
        return False
    # Scores seldom move further than unit features do, so a still view needs little lead.
    distance = math.sqrt(max(2 - 2 * _cosine(first, second), 0))
    return all(_leads_by(each, min(distance, SAFE_LEAD)) for each in (first, second))


def _leads_by(sample: Sample, lead: float) -> bool:
    return sample.is_costly or lead_of(sample.scores) >= lead


def lead_of(scores: NDArray[np.float32]) -> float:
    """Return by how much the best score exceeds the second best."""
    second, best = sorted(scores.tolist())[-2:]
    return float(best - second)


def interpolate(samples: Sequence[Sample], moments: Iterable[float]) -> Iterator[Sample]:
    """Yield for each moment its own sample, or a blend of the two on either side."""
    at = 0
    for moment in moments:
        while at + 1 < len(samples) and samples[at + 1].time <= moment + 1e-6:
            at += 1
        before, after = samples[at], samples[min(at + 1, len(samples) - 1)]
        share = (
            0.0 if after is before else max(moment - before.time, 0) / (after.time - before.time)
        )
        scores = before.scores + np.float32(share) * (after.scores - before.scores)
        yield before._replace(
            time=moment, scores=scores, up=before.up + share * (after.up - before.up)
        )
