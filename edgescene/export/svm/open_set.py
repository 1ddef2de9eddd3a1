"""Noticing a scene that was never taught: it is like none of the labels' centres.

The SVM's confidence cannot do this, since it only weighs the taught labels against each other.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from sklearn.preprocessing import normalize

from edgescene.core.arrays import Features, Indices, Scores
from edgescene.export.data.extraction import Example
from edgescene.export.svm.trainer import SvmConfig

# The highest threshold, where 0 is an untaught scene's typical cosine and 1 a taught one's.
# Both were set by eye.
_CEILING, _CEILING_IF_CORRELATED = 0.7, 0.25


class Novelty(NamedTuple):
    """An open-set detector by the cosine with the nearest label's centre."""

    scale: Features  # (width,), which gives each network's features the same length
    centres: Features  # (labels, width), of unit length
    threshold: float = -2.0  # a cosine; the default lets everything pass
    softness: float = 0.01

    @classmethod
    def fit(cls, examples: Sequence[Example], config: SvmConfig) -> Self:
        """Find the labels' centres. The threshold is left for `tuned`."""
        sample = _means(examples[:: len(examples) // 500 + 1])
        blocks = np.split(sample, np.cumsum(config.widths)[:-1], axis=1)
        scale = np.repeat([1 / (np.linalg.norm(block) + 1e-9) for block in blocks], config.widths)
        centres = np.zeros((len(config.labels), len(scale)))
        for example, label in zip(examples, config.classes(examples), strict=True):
            row = example.features.mean(axis=0) * scale
            centres[label] += row / (np.linalg.norm(row) + 1e-12)
        return cls(scale.astype(np.float32), normalize(centres).astype(np.float32))

    def cosines(self, examples: Sequence[Example]) -> Scores:
        """Return the cosine with each centre, as (examples, labels)."""
        return np.asarray(normalize(_means(examples) * self.scale) @ self.centres.T)

    def logits(self, examples: Sequence[Example]) -> Scores:
        """Return the logit of each example's novelty score. Above zero, the scene is `unknown`."""
        return np.asarray((self.threshold - self.cosines(examples).max(axis=1)) / self.softness)

    def tuned(self, cosines: Scores, classes: Indices, rejected: float, correlated: bool) -> Self:
        """Return a copy with the threshold that rejects this share of held-out pictures.

        Held-out frames of the same recording are `correlated`: another day's will be less alike.
        The threshold then stays near what one taught place scores with the others' centres.
        """
        best = cosines.max(axis=1)
        others = np.where(np.eye(cosines.shape[1], dtype=bool)[classes], -1, cosines).max(axis=1)
        taught, untaught = np.median(best), np.median(others)
        # The k-th lowest of n leaves k / (n + 1) of new pictures below it.
        threshold = np.quantile(best, rejected, method="weibull")
        ceiling = _CEILING_IF_CORRELATED if correlated or len(best) * rejected < 1 else _CEILING
        threshold = min(threshold, untaught + ceiling * (taught - untaught))
        softness = max(taught - threshold, 0.01) / 4
        return self._replace(threshold=float(threshold), softness=float(softness))


def _means(examples: Sequence[Example]) -> Features:
    return np.array([example.features.mean(axis=0) for example in examples])
