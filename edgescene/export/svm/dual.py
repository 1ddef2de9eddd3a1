"""The SVM's problem with a weight for each row, whose cost ignores the features' width."""

import numpy as np

from edgescene.core.arrays import Features, Indices
from edgescene.export.recipe import Kernel
from edgescene.export.svm import _gram
from edgescene.export.svm.kernels import gram_matrix
from edgescene.export.svm.primal import Solution

_TOLERANCE = 0.03  # of the largest gradient, where a margin is 1; LIBLINEAR's is 0.1


class Dual:
    """The problem of `Primal` on the kernel matrix, centred and with 1 added for the intercept."""

    def __init__(self, rows: Features, kernel: Kernel) -> None:
        self._rows, self.unknowns = rows, len(rows)
        self.supports = None if kernel == "linear" else rows
        self._gram = gram_matrix(kernel, rows)
        means = self._gram.mean(axis=1)
        self._offsets = means.mean() + 1 - means
        self._gram += self._offsets
        self._gram -= means[:, None]

    def solve(
        self, classes: Indices, costs: Features, start: Features, max_iter: int | None = None
    ) -> Solution:
        """Solve as `Primal.solve` does, by coordinate descent (Hsieh and others, 2008)."""
        weights = np.array(start.T, order="C")
        margins, random = weights @ self._gram, np.random.default_rng(0)
        for sweeps in range(1, (max_iter or 200) + 1):
            order = random.permutation(np.flatnonzero(costs))
            if _gram.sweep(self._gram, classes, costs, order, weights, margins) < _TOLERANCE:
                return Solution(weights.T, sweeps, True)
        return Solution(weights.T, sweeps, False)

    def margins(self, weights: Features) -> Features:
        """Return the training rows' margins, as (rows, classes)."""
        return np.asarray(self._gram @ weights)

    def coefficients(self, weights: Features) -> tuple[Features, Features]:
        """Return the weights of the features, or of the supports, and the intercepts."""
        coef = weights - weights.mean(axis=0)
        return self._rows.T @ coef if self.supports is None else coef, self._offsets @ weights
