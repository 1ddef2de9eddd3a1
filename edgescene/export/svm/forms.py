"""The two ways to pose an SVM: by a weight for each feature, or by one for each row."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from edgescene.core.arrays import Features, Indices
from edgescene.export.recipe import Kernel
from edgescene.export.svm import dual, primal
from edgescene.export.svm.kernels import KernelValues

# The steps that a scaled row goes through, and then the weights and intercepts.
Decision = tuple[list[KernelValues], Features, Features]
ROWS_AT_ONCE = 1024
_MOST_ROWS = 5000  # for which a kernel is exact
_SAMPLED_SUPPORTS = 3000  # beyond that


def form_for(
    rows: Features, firsts: Indices, kernel: Kernel, basis: Features | None
) -> "ByFeature | ByRow":
    """It may change `rows`. `firsts` are the rows with which each picture starts."""
    if kernel == "linear" and basis is not None:
        spread = (rows[:4096] @ basis).std(axis=0) * np.sqrt(basis.shape[1])
        return ByFeature(rows, [], np.asarray(basis / spread, np.float32))
    if kernel == "linear":
        return ByRow(rows, kernel) if len(rows) < rows.shape[1] / 2 else ByFeature(rows, [], None)
    if len(rows) <= _MOST_ROWS:
        return ByRow(rows, kernel)
    pictures_first = np.concatenate([firsts, np.setdiff1d(np.arange(len(rows)), firsts)])
    chosen = pictures_first[:: -(-len(firsts) // _SAMPLED_SUPPORTS)][:_SAMPLED_SUPPORTS]
    step = KernelValues(kernel).fit(rows[chosen])
    values = np.concatenate([step.transform(part) for part in parts(rows)])
    return ByFeature(values, [step], _whitening(values[chosen]))


class ByFeature:
    """Solved on (rows - mean) @ projection, and then written in terms of the rows."""

    def __init__(
        self, rows: Features, steps: list[KernelValues], projection: Features | None
    ) -> None:
        self._steps, self._projection = steps, projection
        self._mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        rows -= self._mean
        self._rows = rows if projection is None else rows @ projection
        self.unknowns = self._rows.shape[1] + 1

    def solve(self, classes: Indices, costs: Features, start: Features) -> Features:
        return primal.solve(self._rows, classes, costs, start)

    def margins(self, solution: Features) -> Features:
        return np.asarray(self._rows @ solution[:-1] + solution[-1])

    def decision(self, solution: Features) -> Decision:
        weights = solution[:-1] if self._projection is None else self._projection @ solution[:-1]
        return self._steps, weights, solution[-1] - self._mean @ weights


class ByRow:
    """The same problem on the kernel matrix, centred and with 1 added for the intercept."""

    def __init__(self, rows: Features, kernel: Kernel) -> None:
        self._rows, self.unknowns = rows, len(rows)
        self._steps = [] if kernel == "linear" else [KernelValues(kernel).fit(rows)]
        self._gram = self._steps[0].gram() if self._steps else rows @ rows.T
        self._means = self._gram.mean(axis=1)
        self._offsets = self._means.mean() + 1 - self._means
        self._gram += self._offsets
        self._gram -= self._means[:, None]

    def solve(self, classes: Indices, costs: Features, start: Features) -> Features:
        return dual.solve(self._gram, classes, costs, start)

    def margins(self, solution: Features) -> Features:
        return self._gram @ solution

    def decision(self, solution: Features) -> Decision:
        weights = solution - solution.mean(axis=0)
        on_features = weights if self._steps else self._rows.T @ weights
        return self._steps, on_features, self._offsets @ solution


def parts(rows: Features) -> list[Features]:
    return np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))


def _whitening(gram: Features) -> Features:
    """Makes a kernel SVM on some of the rows a linear one (Nyström's method)."""
    steady = gram.astype(np.float64) + 1e-3 * np.eye(len(gram))
    return np.asarray(solve_triangular(cholesky(steady), np.eye(len(gram))), np.float32)
