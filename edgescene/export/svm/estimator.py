"""The SVM as a scikit-learn estimator. `onnx_io.converters` makes it known to skl2onnx."""

import math
import warnings
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from edgescene.core.arrays import Features, Indices, Scores
from edgescene.export.recipe import Kernel
from edgescene.export.svm.calibration import Calibration
from edgescene.export.svm.dual import Dual
from edgescene.export.svm.kernels import kernel_values
from edgescene.export.svm.primal import Primal

# These bound memory and time, and were not tuned: 5,000 rows make a kernel matrix of 100 MB.
_MOST_EXACT_ROWS, _SAMPLED_SUPPORTS = 5000, 3000


class SquaredHingeSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A one-against-all SVM with LinearSVC's loss, and a linear, RBF or intersection kernel.

    It is made for rows of about unit length, such as `BlockScaler` gives.

    Args:
        C: the cost of a margin violation.
        kernel: `linear`, `rbf` or `hik`. Beyond 5,000 rows the last two are approximated.
        calibration: from margins to probabilities. Fit one to held-out margins with `calibrate`.
        max_iter: the solver's limit. The default is 500 steps of L-BFGS, or 200 dual sweeps.

    Attributes:
        coef_: (classes, features), or with a kernel (classes, supports). Two classes have two rows.
        intercept_: (classes,).
        support_vectors_: (supports, features), or None for the linear kernel.

    >>> svm = SquaredHingeSVC().fit([[0, 1], [1, 0]], ["street", "kitchen"])
    >>> svm.predict([[0.9, 0.2]]).tolist()
    ['kitchen']
    """

    def __init__(
        self,
        C: float = 1.0,
        kernel: Kernel = "linear",
        calibration: Calibration | None = None,
        max_iter: int | None = None,
    ) -> None:
        self.C, self.kernel, self.calibration, self.max_iter = C, kernel, calibration, max_iter

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to rows (samples, features). A weight of n is the same as n copies of the row."""
        if self.kernel not in get_args(Kernel) or not self.C > 0:
            raise ValueError(f"C must be above 0 and kernel one of {get_args(Kernel)}: {self}")
        rows, labels = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(labels)
        weights = _check_sample_weight(sample_weight, rows, ensure_non_negative=True)
        names, classes = np.unique(labels[kept := weights > 0], return_inverse=True)
        if len(names) < 2:
            raise ValueError("an SVM needs at least two classes, and y has one class")
        # Equal rows are merged, as the centring and the choice of supports ignore weights.
        table = np.column_stack([classes.astype(np.float32), rows[kept]])
        table, merged = np.unique(table, axis=0, return_inverse=True)
        totals = np.bincount(merged, weights[kept]).astype(np.float64)
        problem = pose(table[:, 1:].copy(), self.kernel)
        return self.fit_problem(problem, names, table[:, 0].astype(np.intp), totals)

    def fit_problem(
        self,
        problem: Primal | Dual,
        names: NDArray[Any],
        classes: Indices,
        sample_weight: Scores,
        start: Features | None = None,
    ) -> Self:
        """Fit to rows that `pose` has prepared, so that many fits can share one kernel matrix.

        `classes` are indices into `names`, and `start` is an earlier solution of `problem`.
        """
        if start is None:
            start = np.zeros((problem.unknowns, len(names)), np.float32)
        costs = (self.C * sample_weight).astype(np.float32)
        weights, self.n_iter_, converged = problem.solve(classes, costs, start, self.max_iter)
        if not converged:
            message = f"the SVM did not converge in {self.n_iter_} iterations; try a smaller C"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        coef, self.intercept_ = problem.coefficients(weights)
        self.classes_, self.coef_, self.support_vectors_ = names, coef.T, problem.supports
        self.n_features_in_ = len(coef) if problem.supports is None else problem.supports.shape[1]
        return self

    def margins(self, X: ArrayLike) -> Scores:
        """Return each class's margin against the rest, as (samples, classes) even for two."""
        check_is_fitted(self)
        rows = values = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        if self.support_vectors_ is not None:
            values = kernel_values(self.kernel, rows, self.support_vectors_).astype(rows.dtype)
        return np.asarray(values @ self.coef_.T + self.intercept_)

    def decision_function(self, X: ArrayLike) -> Scores:
        """Return the margins. Of two classes only the second's, as is usual in scikit-learn."""
        margins = self.margins(X)
        return (margins[:, 1] - margins[:, 0]) / 2 if margins.shape[1] == 2 else margins

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the largest margin, for each row."""
        best = self.margins(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: ArrayLike) -> Scores:
        """Return calibrated probabilities, as (samples, classes)."""
        return (self.calibration or Calibration())(self.margins(X))


def pose(rows: Features, kernel: Kernel, originals: Indices | None = None) -> Primal | Dual:
    """Prepare the form of the problem that is cheaper to solve. It may change `rows`.

    Where support vectors must be sampled, the rows at `originals` come before augmented ones.
    """
    if kernel == "linear":
        return Dual(rows, kernel) if len(rows) < rows.shape[1] / 2 else Primal(rows)
    if len(rows) <= _MOST_EXACT_ROWS:
        return Dual(rows, kernel)
    everything = np.arange(len(rows))
    originals = everything if originals is None else originals
    order = np.concatenate([originals, np.setdiff1d(everything, originals)])
    step = math.ceil(len(originals) / _SAMPLED_SUPPORTS)
    return Primal(rows, kernel, rows[order[::step][:_SAMPLED_SUPPORTS]])
