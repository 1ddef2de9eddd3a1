"""The SVM's problem with a weight for each feature, solved for all classes at once.

The objective is that of scikit-learn's LinearSVC, whose solver copies the features and takes one
class at a time. This one needs two matrix products a step. benchmarks/solver.py compares them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from sklearn.utils import gen_batches

from edgescene.core.arrays import Features, Indices
from edgescene.export.recipe import Kernel
from edgescene.export.svm.kernels import kernel_values

ROWS_AT_ONCE = 1024  # so that a second pass finds them in the processor's cache


class Solution(NamedTuple):
    """What a solver ends with. `weights` has a column for each class."""

    weights: Features
    iterations: int
    converged: bool


class Primal:
    """The problem on centred rows, or with `supports` on Nyström's approximation of a kernel.

    A linear problem centres `rows` in place.
    """

    def __init__(
        self, rows: Features, kernel: Kernel = "linear", supports: Features | None = None
    ) -> None:
        self.supports, self._whitening = supports, None
        if supports is not None:
            batches = gen_batches(len(rows), ROWS_AT_ONCE)
            rows = np.vstack([kernel_values(kernel, rows[batch], supports) for batch in batches])
            self._whitening = _whitening(kernel_values(kernel, supports, supports))
        self._mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        rows -= self._mean
        self._rows = rows if self._whitening is None else rows @ self._whitening
        self.unknowns = self._rows.shape[1] + 1  # the last is the intercept

    def solve(
        self, classes: Indices, costs: Features, start: Features, max_iter: int | None = None
    ) -> Solution:
        """Minimize half the squared weights plus each row's cost times its squared hinge loss.

        `start` has shape (unknowns, classes).
        """
        # Preconditioning: the loss curves far more along the intercepts than along other weights.
        units = np.ones((len(start), 1), np.float32)
        units[-1] = 0.2

        def loss_and_gradient(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            weights = flat.reshape(start.shape).astype(np.float32) * units
            loss, gradient = np.square(weights, dtype=np.float64).sum() / 2, weights.copy()
            for batch in gen_batches(len(classes), ROWS_AT_ONCE):
                margins = self._rows[batch] @ weights[:-1] + weights[-1]
                own = np.arange(len(margins)), classes[batch]
                violations = np.maximum(margins + 1, 0)
                violations[own] = np.minimum(margins[own] - 1, 0)
                weighted = costs[batch, None] * violations
                loss += (weighted * violations).sum(dtype=np.float64)
                gradient[:-1] += 2 * (weighted.T @ self._rows[batch]).T
                gradient[-1] += 2 * weighted.sum(axis=0)
            return float(loss), (gradient * units).ravel().astype(np.float64)

        options = {"ftol": 1e-5, "gtol": 0, "maxiter": max_iter or 500, "maxcor": 6}
        found = minimize(
            loss_and_gradient, (start / units).ravel(), jac=True, method="L-BFGS-B", options=options
        )
        # Only status 1 is the limit. With 2, float32 can show no further descent.
        weights = np.asarray(found.x.reshape(start.shape) * units, np.float32)
        return Solution(weights, found.nit, found.status != 1)

    def margins(self, weights: Features) -> Features:
        """Return the training rows' margins, as (rows, classes)."""
        return np.asarray(self._rows @ weights[:-1] + weights[-1])

    def coefficients(self, weights: Features) -> tuple[Features, Features]:
        """Return the weights of the features, or of the supports, and the intercepts."""
        coef = weights[:-1] if self._whitening is None else self._whitening @ weights[:-1]
        return coef, weights[-1] - self._mean @ coef


def _whitening(gram: Features) -> Features:
    regularized = gram.astype(np.float64) + 1e-3 * np.eye(len(gram))
    return np.asarray(solve_triangular(cholesky(regularized), np.eye(len(gram))), np.float32)
