"""The SVM's optimization problem, solved for all labels at once.

It is that of scikit-learn's LinearSVC. That solver copies the features at four times their size
and takes one label at a time, where this needs two matrix products a step.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from edgescene.core.arrays import Features

_ROWS_AT_ONCE = 1024  # so that the second product finds them in the processor's cache


def solve(rows: Features, classes: NDArray[np.intp], costs: Features, start: Features) -> Features:
    """Minimize half the squared weights plus each row's cost times its squared hinge loss.

    `start` and the result have shape (width + 1, labels); the last row holds the intercepts.
    """
    # Intercepts meet every row in full, so in their own units they would set the pace for all.
    units = np.ones((len(start), 1), np.float32)
    units[-1] = 0.2

    def loss_and_slope(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = flat.reshape(start.shape).astype(np.float32) * units
        loss, slope = np.square(weights, dtype=np.float64).sum() / 2, weights.copy()
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            margins = rows[part] @ weights[:-1] + weights[-1]
            own = np.arange(len(margins)), classes[part]
            excess = np.maximum(margins + 1, 0)
            excess[own] = np.minimum(margins[own] - 1, 0)
            pull = costs[part, None] * excess
            loss += (pull * excess).sum(dtype=np.float64)
            slope[:-1] += 2 * (pull.T @ rows[part]).T
            slope[-1] += 2 * pull.sum(axis=0)
        return float(loss), (slope * units).ravel().astype(np.float64)

    options = {"ftol": 1e-5, "gtol": 0, "maxiter": 500, "maxcor": 6}
    found = minimize(
        loss_and_slope, (start / units).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return np.asarray(found.x.reshape(start.shape) * units, np.float32)
