"""The best division of a recording into scenes, looking both ways."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgescene.timeline.smoother import checked_min_scene

# A change of scene must gain this share of the shortest scene, in seconds times score.
_CHANGE_COST = 0.25


class Span(NamedTuple):
    start: float
    end: float
    scene: int
    score: float  # the scene's mean over the span


def partition(
    edges: NDArray[np.float64], scores: NDArray[np.float32], min_scene: float
) -> list[Span]:
    """Spans without gaps, none shorter than `min_scene` unless the whole recording is.

    `scores[i]` holds from `edges[i]` to `edges[i + 1]`. The result has the greatest total of score
    times seconds, less a cost for each change. Dynamic programming finds it exactly, in time
    proportional to the length.
    """
    change_cost = _CHANGE_COST * checked_min_scene(min_scene) + 1e-9
    totals = np.zeros((len(edges), scores.shape[1]))
    np.cumsum(scores * np.diff(edges)[:, None], axis=0, out=totals[1:])

    # For a division of everything before edge i: its worth, and its last span's start and scene.
    worth = np.full(len(edges), -np.inf)
    last_span = np.zeros((len(edges), 2), np.intp)
    # For each scene, the best edge at which to start it, among those far enough back.
    head_start, best_start = np.zeros(scores.shape[1]), np.zeros(scores.shape[1], np.intp)
    start = 1
    for end in range(1, len(edges)):
        while start < end and edges[end] - edges[start] >= min_scene - 1e-9:
            offer = worth[start] - change_cost - totals[start]
            best_start[offer > head_start] = start
            head_start = np.maximum(head_start, offer)
            start += 1
        reached = head_start + totals[end]
        scene = reached.argmax()
        last_span[end] = best_start[scene], scene
        if edges[end] - edges[0] >= min_scene - 1e-9:
            worth[end] = reached[scene]

    spans, end = [], len(edges) - 1
    while end:
        start, scene = last_span[end]
        mean = (totals[end, scene] - totals[start, scene]) / (edges[end] - edges[start])
        spans.append(Span(float(edges[start]), float(edges[end]), int(scene), min(float(mean), 1)))
        end = start
    return spans[::-1]
