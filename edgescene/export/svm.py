"""A one-against-all SVM, with a linear, RBF or histogram-intersection kernel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from edgescene.export import hinge
from edgescene.export.calibration import Scores
from edgescene.export.examples import Example
from edgescene.export.kernels import KernelValues
from edgescene.export.recipe import Kernel
from edgescene.features.network import Features

_VARIANCE_FLOOR = 0.1  # times the median variance
_MOST_SUPPORTS = 3000
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Design:
    """What is decided before any picture is seen.

    Attributes:
        widths: of each network's features. Every network gets the same say.
        balance: from 0, where each picture weighs the same, to 1, where each label does.
        basis: (width, directions). A linear SVM is then fitted along these directions only.
    """

    labels: tuple[str, ...]
    widths: tuple[int, ...]
    kernel: Kernel = "linear"
    balance: float = 1.0
    basis: Features | None = None

    def classes(self, examples: Sequence[Example]) -> np.ndarray:
        index = {label: position for position, label in enumerate(self.labels)}
        return np.array([index[example.label] for example in examples], np.intp)


class Problem:
    """A training set, prepared once to be solved for one C after another."""

    def __init__(self, examples: Sequence[Example], design: Design) -> None:
        classes = design.classes(examples)
        shares = [_shares(example) for example in examples]
        lengths = [len(each) for each in shares]
        weights = np.bincount(classes)[classes] ** -float(design.balance)
        self._classes = classes.repeat(lengths)
        self._costs = np.asarray(
            (weights / weights.mean()).repeat(lengths) * np.concatenate(shares), np.float32
        )

        rows = np.concatenate([each for e in examples for each in (e.seen, e.copies)])
        self._steps = _scaling(rows, design)
        for part in _parts(rows):
            part[:] = make_pipeline(*self._steps).transform(part)

        # The SVM is solved on (rows - mean) @ projection, and then written in terms of the rows.
        self._projection: Features | None = None
        if design.kernel != "linear":
            seen_first = np.concatenate([np.arange(n) > 0 for n in lengths]).argsort(kind="stable")
            chosen = seen_first[:: -(-len(examples) // _MOST_SUPPORTS)][:_MOST_SUPPORTS]
            kernel = KernelValues(design.kernel).fit(rows[chosen])
            self._steps.append(kernel)
            rows = np.concatenate([kernel.transform(part) for part in _parts(rows)])
            self._projection = _whitening(rows[chosen])
        elif design.basis is not None:
            projection = design.basis * self._steps[0].scale_[:, None]
            spread = (rows[:_ROWS_AT_ONCE] @ projection).std(axis=0) * np.sqrt(projection.shape[1])
            self._projection = np.asarray(projection / spread, np.float32)
        self._mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        rows -= self._mean
        self._rows = rows if self._projection is None else rows @ self._projection
        self._weights = np.zeros((self._rows.shape[1] + 1, len(design.labels)), np.float32)

    def solve(self, c: float) -> Pipeline:
        self._weights = hinge.solve(self._rows, self._classes, c * self._costs, self._weights)
        weights, intercepts = self._weights[:-1], self._weights[-1]
        if self._projection is not None:
            weights = self._projection @ weights
        svm, labels = LinearSVC(C=c), len(intercepts)
        kept = slice(1 if labels == 2 else 0, None)  # of two labels, scikit-learn scores the second
        svm.coef_, svm.intercept_ = weights.T[kept], (intercepts - self._mean @ weights)[kept]
        svm.classes_, svm.n_features_in_ = np.arange(labels), len(weights)
        return make_pipeline(*self._steps, svm)


def margins(svm: Pipeline, examples: Sequence[Example]) -> Scores:
    """(examples, labels), each the mean over its views."""
    means = []
    for first in range(0, len(examples), _ROWS_AT_ONCE):
        seen = [example.seen for example in examples[first : first + _ROWS_AT_ONCE]]
        scores, counts = svm.decision_function(np.concatenate(seen)), np.array([*map(len, seen)])
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        means.append(np.add.reduceat(scores, counts.cumsum() - counts) / counts[:, None])
    return np.concatenate(means)


def _shares(example: Example) -> Scores:
    """Of the picture's weight, for each of its rows. What is seen counts as two copies."""
    seen, copies = len(example.seen), len(example.copies)
    return np.array([2 / seen / (2 + copies)] * seen + [1 / (2 + copies)] * copies)


def _scaling(rows: Features, design: Design) -> list[StandardScaler | Normalizer]:
    scaler = StandardScaler()
    for part in _parts(rows):
        scaler.partial_fit(part)
    blocks = np.split(scaler.var_, np.cumsum(design.widths)[:-1])
    # A unit that is all but silent on a few pictures must not swamp the rest when it fires.
    spread = np.concatenate([np.sqrt(v + _VARIANCE_FLOOR * np.median(v) + 1e-12) for v in blocks])
    widths = np.repeat(design.widths, design.widths)
    if design.kernel == "hik":  # an intersection needs amounts, which start at zero
        scaler.mean_, scaler.scale_ = rows.min(axis=0), spread * widths * len(blocks)
        return [scaler]
    scaler.scale_ = spread * np.sqrt(widths)
    return [scaler, Normalizer().fit(rows[:1])]


def _whitening(gram: Features) -> Features:
    """Makes the kernel SVM a linear one. It is exact if every row is a support vector (Nyström)."""
    steady = gram.astype(np.float64) + 1e-3 * np.eye(len(gram))
    return np.asarray(solve_triangular(cholesky(steady), np.eye(len(gram))), np.float32)


def _parts(rows: Features) -> list[Features]:
    return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
