"""Temporal segmentation: the best division of a whole recording into scenes."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgescene.timeline.sampling import Sample, score_change
from edgescene.timeline.smoother import CLEAR_LEAD

# What a change of scene must gain, in seconds times score, as a share of the shortest scene. It is
# high where the scores only drift, and next to nothing where they jump, as they do at a cut.
# All four were set by eye.
_DRIFT_COST, _JUMP_COST = 0.5, 0.005
_DRIFT, _JUMP = 0.2, 0.5  # how much probability moves from one cell to the next
# Of a fixed view: a clear state of the shortest length just pays for its two boundaries.
_STATE_COST = 0.45


class Span(NamedTuple):
    """One segment in seconds, whose `scene` is an index into the scores."""

    start: float
    end: float
    scene: int
    score: float  # the scene's mean over the span
    up: complex  # the sum of its roll estimates
    scores: NDArray[np.float64]  # every scene's mean


class _Boundary(NamedTuple):
    """A place where a scene may start, and the best division of everything before it."""

    cell: int
    totals: NDArray[np.float64]  # of the evidence
    scores: NDArray[np.float64]  # their totals
    up: complex
    objective: float
    chain: "_Link | None"


class _Link(NamedTuple):
    span: Span
    earlier: "_Link | None"


def change_cost(before: Sample, after: Sample) -> float:
    """Return the cost of a boundary between two cells, as a share of the shortest scene."""
    if before.fixed_view:  # with no boundary elsewhere, a blip cannot be padded to a scene
        return _STATE_COST if score_change(before, after) else math.inf
    jump = min(max((score_change(before, after) - _DRIFT) / (_JUMP - _DRIFT), 0), 1)
    return _DRIFT_COST + jump * (_JUMP_COST - _DRIFT_COST)


def _evidence(sample: Sample) -> NDArray[np.float32]:
    """Of a fixed view, all clear leads count alike, or a sure blip outweighs an unsure state."""
    if not sample.fixed_view:
        return sample.scores
    shares = sample.scores / sample.scores.max()
    return np.asarray(((CLEAR_LEAD * shares - 1) / (CLEAR_LEAD - 1)).clip(0), np.float32)


class Segmenter:
    """Divides cells of `step` seconds, fed in order, into spans. It does not keep the scores.

    The result has the greatest total of score times seconds, less the cost of each change, with no
    span shorter than `min_scene` unless the whole recording is. Dynamic programming finds it
    exactly, in time proportional to the length.

    >>> segmenter = Segmenter(step=1, min_scene=2)
    >>> for scores, cells in [([0.9, 0.1], 3), ([0.2, 0.8], 1), ([0.9, 0.1], 2), ([0.1, 0.9], 4)]:
    ...     segmenter.feed(Sample(0, np.float32(scores), 0j), cells)
    >>> [(span.start, span.end, span.scene) for span in segmenter.spans(end=10)]
    [(0, 6, 0), (6, 10, 1)]
    """

    def __init__(self, step: float, min_scene: float) -> None:
        self._step, self._min_scene = step, min_scene
        self._shortest = max(math.ceil(min_scene / step - 1e-6), 1)
        self.cells, self._up = 0, 0j
        self._latest = Sample(0, np.zeros(0, np.float32), 0j)
        self._too_recent: deque[_Boundary] = deque()

    def feed(self, sample: Sample, cells: int = 1) -> None:
        """Add so many cells with the same scores. A frame held for hours costs little."""
        # No scene gains from starting deep within a run of equal cells.
        margin = 3 * self._shortest
        skipped = max(cells - 2 * margin, 0)
        for number in range(cells - skipped):
            self._feed(sample, 1 + skipped * (number == margin))

    def _feed(self, sample: Sample, cells: int) -> None:
        if not self.cells:
            self._totals = self._scores = np.zeros(len(sample.scores))
            # For each scene, the best boundary at which to start it, among those far enough back.
            start = _Boundary(0, self._totals, self._scores, 0j, 0.0, None)
            self._starts = [start] * len(sample.scores)
            self._start_scores = np.zeros(len(sample.scores))
        elif (
            self.cells >= self._shortest and (cost := change_cost(self._latest, sample)) < math.inf
        ):
            objective, chain = self._best()
            objective -= cost * self._min_scene + 1e-9
            self._too_recent.append(
                _Boundary(self.cells, self._totals, self._scores, self._up, objective, chain)
            )
        self._latest, self._up = sample, self._up + cells * sample.up
        seconds = np.float64(cells * self._step)
        self._totals = self._totals + _evidence(sample) * seconds
        self._scores = self._scores + sample.scores * seconds
        self.cells += cells
        while self._too_recent and self.cells - self._too_recent[0].cell >= self._shortest:
            boundary = self._too_recent.popleft()
            candidates = boundary.objective - boundary.totals
            for scene in np.flatnonzero(candidates > self._start_scores).tolist():
                self._starts[scene] = boundary
            self._start_scores = np.maximum(self._start_scores, candidates)

    def spans(self, end: float) -> list[Span]:
        """Return the best spans so far. The last ends at `end`, which may lie within a cell."""
        spans = []
        chain: _Link | None = self._best()[1]
        while chain:
            span, chain = chain
            spans.append(span)
        return [*spans[:0:-1], spans[0]._replace(end=end)]

    def _best(self) -> tuple[float, _Link]:
        reached = self._start_scores + self._totals
        scene = int(reached.argmax())
        boundary = self._starts[scene]
        start, end = boundary.cell * self._step, self.cells * self._step
        scores = (self._scores - boundary.scores) / (end - start)
        span = Span(start, end, scene, min(float(scores[scene]), 1), self._up - boundary.up, scores)
        return reached[scene], _Link(span, boundary.chain)


def with_unsure_as(scene: int, spans: list[Span], least_score: float) -> list[Span]:
    """Give `scene` to each span whose score is too low, and join it to neighbours that have it."""
    joined: list[Span] = []
    for span in spans:
        if span.score < least_score:
            span = span._replace(scene=scene, score=float(span.scores[scene]))
        if joined and joined[-1].scene == span.scene:
            last = joined.pop()
            lengths = [each.end - each.start for each in (last, span)]
            scores = np.average([last.scores, span.scores], axis=0, weights=lengths)
            score = float(scores[span.scene])
            span = Span(last.start, span.end, span.scene, score, last.up + span.up, scores)
        joined.append(span)
    return joined
