"""Noticing a scene that was never taught: it is like none of the labels' centres.

The SVM's confidence cannot do this, since it only weighs the taught labels against each other.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.preprocessing import normalize

from edgescene.core.arrays import Features, Scores
from edgescene.export.data.extraction import Example
from edgescene.export.svm.estimator import Design

# From the likeness of an untaught scene to that of a taught one.
_WAY_WHEN_FLATTERED, _LONGEST_WAY = 0.25, 0.7


class Novelty(NamedTuple):
    scale: Features  # (width,), which gives each network's features the same length
    centres: Features  # (labels, width), of unit length
    threshold: float = -2.0  # a cosine; the default lets everything pass
    softness: float = 0.01

    @classmethod
    def of(cls, examples: Sequence[Example], design: Design) -> Self:
        sample = _means(examples[:: len(examples) // 500 + 1])
        blocks = np.split(sample, np.cumsum(design.widths)[:-1], axis=1)
        scale = np.repeat([1 / (np.linalg.norm(each) + 1e-9) for each in blocks], design.widths)
        centres = np.zeros((len(design.labels), len(scale)))
        for example, label in zip(examples, design.classes(examples), strict=True):
            row = example.seen.mean(axis=0) * scale
            centres[label] += row / (np.linalg.norm(row) + 1e-12)
        return cls(scale.astype(np.float32), normalize(centres).astype(np.float32))

    def likeness(self, examples: Sequence[Example]) -> Scores:
        """(examples, labels): the cosine with each centre."""
        return np.asarray(normalize(_means(examples) * self.scale) @ self.centres.T)

    def novelty_score(self, examples: Sequence[Example]) -> Scores:
        """From 0 to 1. Above a half, the scene is unknown."""
        return np.asarray(
            expit((self.threshold - self.likeness(examples).max(axis=1)) / self.softness)
        )

    def tuned(
        self, likeness: Scores, classes: NDArray[np.intp], rejected: float, flattering: bool
    ) -> Self:
        """With the threshold that rejects this share of held-out pictures.

        Held-out frames of the same recording are `flattering`: another day's will be less alike.
        The threshold then stays near what one taught place scores with the others' centres.
        """
        best = likeness.max(axis=1)
        others = np.where(np.eye(likeness.shape[1], dtype=bool)[classes], -1, likeness).max(axis=1)
        usual, untaught = np.median(best), np.median(others)
        # The k-th lowest of n leaves k / (n + 1) of new pictures below it.
        threshold = np.quantile(best, rejected, method="weibull")
        share = _WAY_WHEN_FLATTERED if flattering or len(best) * rejected < 1 else _LONGEST_WAY
        threshold = min(threshold, untaught + share * (usual - untaught))
        return self._replace(
            threshold=float(threshold), softness=float(max(usual - threshold, 0.01) / 4)
        )


def _means(examples: Sequence[Example]) -> Features:
    return np.array([example.seen.mean(axis=0) for example in examples])
