"""Noticing a scene that was never taught: it is more like the world at large than like any label.

The SVM's confidence cannot do this, since it only weighs the taught labels against each other. Nor
can a bound on the likeness alone, since a change of light makes a place less like its own pictures.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from edgescene.core.arrays import Features, Indices, Scores
from edgescene.export.data.extraction import Example
from edgescene.export.svm.world import builtin_world

# All were chosen on the tuning sets of benchmarks/occasions.py.
NEIGHBOURS = 12  # in the world, whose mean cosine a label must beat
SOFTNESS = 0.03  # of the step from a label to `unknown`, as a cosine
_DEVIATIONS = 1.4  # below a label's mean margin, where its allowance ends
_MEAN_PRIOR, _VARIANCE_PRIOR = 3, 20  # pictures: how far the estimates from few are shrunk

_ALL_EXEMPLARS, _FEWEST, _MOST = 1024, 16, 128  # in a model, and for each label
_ROWS_AT_ONCE = 1000


class Novelty(NamedTuple):
    """An open-set detector.

    A frame's margin for a label is its likeness to that label less its likeness to the world. The
    first is the mean of two cosines: with the label's nearest picture, and with its centre.
    """

    exemplars: Features  # (labels, count, dimensions): each picture, moved halfway to its centre
    allowances: Scores  # (labels,): how far below zero a margin may lie

    @classmethod
    def fit(cls, examples: Sequence[Example], classes: Indices, labels: int) -> Self:
        """Choose each label's exemplars. Everything is allowed until it is `tuned`."""
        world = builtin_world()
        rows = [*map(_appearances, examples)]
        directions = world.project(np.concatenate(rows))
        classes = classes.repeat([*map(len, rows)])
        count = int(np.clip(_ALL_EXEMPLARS // labels, _FEWEST, _MOST))
        count = min(count, int(np.bincount(classes).max()))
        exemplars = np.zeros((labels, count, directions.shape[1]), np.float32)
        for label in np.unique(classes):
            own = directions[classes == label]
            centre = normalize(own.mean(axis=0, keepdims=True))
            exemplars[label] = (own[_farthest_points(own, count)] + centre) / 2
        return cls(exemplars, np.full(labels, 3.0))

    def margins(self, examples: Sequence[Example]) -> Scores:
        """Return the margins of each example's best view, as (examples, labels)."""
        world, best = builtin_world(), []
        for batch in gen_batches(len(examples), _ROWS_AT_ONCE):
            views = [example.embeddings for example in examples[batch]]
            directions = world.project(np.concatenate(views))
            nearest = np.partition(directions @ world.directions.T, -NEIGHBOURS)[:, -NEIGHBOURS:]
            likeness = np.tensordot(directions, self.exemplars, (1, 2)).max(axis=2)
            margins, counts = likeness - nearest.mean(axis=1)[:, None], np.array([*map(len, views)])
            best.append(np.maximum.reduceat(margins, counts.cumsum() - counts))
        return np.concatenate(best)

    def logits(self, examples: Sequence[Example]) -> Scores:
        """Return the logit of each example's novelty score. Above zero, the scene is `unknown`."""
        return np.asarray(-(self.margins(examples) + self.allowances).max(axis=1) / SOFTNESS)

    def tuned(self, margins: Scores, classes: Indices) -> Self:
        """Return a copy with the allowances that held-out pictures' (count, labels) margins need.

        One place needs none. A kind of place does, as the world holds more of that kind than the
        few pictures that were taught.
        """
        own, labels = margins[np.arange(len(classes)), classes], len(self.allowances)
        counts = np.bincount(classes, minlength=labels)
        sums = np.bincount(classes, own, labels)
        means, freedom = sums / counts.clip(1), (counts - 1).clip(0)
        squares = np.bincount(classes, (own - means[classes]) ** 2, labels)
        typical = np.mean((squares / freedom.clip(1))[counts > 0])
        variances = (squares + _VARIANCE_PRIOR * typical) / (freedom + _VARIANCE_PRIOR)
        # Shrunk towards zero: the other labels' means may be those of single places, far above it.
        means = sums / (counts + _MEAN_PRIOR)
        return self._replace(allowances=(_DEVIATIONS * np.sqrt(variances) - means).clip(0))


def _appearances(example: Example) -> Features:
    """The picture, and its copies if the built-in network's features of those are at hand."""
    is_builtin = example.extracted.embeddings is None
    return np.vstack([example.embedding, example.copies]) if is_builtin else example.embeddings[:1]


def _farthest_points(directions: Features, count: int) -> list[int]:
    """Pick each next picture as unlike the others as can be, so that a rare view is kept."""
    chosen, likeness = [0], directions @ directions[0]
    while len(chosen) < count:
        chosen.append(int(likeness.argmin()))
        likeness = np.maximum(likeness, directions @ directions[chosen[-1]])
    return chosen
