"""A one-against-all SVM, with a linear, RBF or histogram-intersection kernel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from edgescene.core.arrays import Features, Indices, Scores
from edgescene.export.data.extraction import Example
from edgescene.export.recipe import Kernel
from edgescene.export.svm.forms import ROWS_AT_ONCE, form_for, parts

_VARIANCE_FLOOR = 0.1  # times the median of the units that vary; most sparse codes may not


@dataclass(frozen=True, eq=False)
class Design:
    """What is decided before any picture is seen.

    Attributes:
        widths: of each network's and descriptor's features. All get the same say.
        awaited: descriptors whose features are yet to be added, as they need a dictionary.
        balance: from 0, where each picture weighs the same, to 1, where each label does.
        basis: (width, directions). A linear SVM is then fitted along these directions only.
    """

    labels: tuple[str, ...]
    widths: tuple[int, ...]
    kernel: Kernel = "linear"
    awaited: tuple[str, ...] = ()
    balance: float = 1.0
    basis: Features | None = None

    def classes(self, examples: Sequence[Example]) -> Indices:
        index = {label: position for position, label in enumerate(self.labels)}
        return np.array([index[example.label] for example in examples], np.intp)


class Problem:
    """A training set, prepared once to be solved for one C and one split after another."""

    def __init__(self, examples: Sequence[Example], design: Design) -> None:
        self._design, self._classes = design, design.classes(examples)
        self._seen = np.array([len(example.seen) for example in examples])
        self._lengths = self._seen + [len(example.copies) for example in examples]
        self._firsts = self._lengths.cumsum() - self._lengths
        self._shares = np.concatenate([*map(_shares, examples)])
        self._starts: dict[bytes, Features] = {}
        self._latest: dict[float, Features] = {}  # by C

        rows = np.concatenate([each for e in examples for each in (e.seen, e.copies)])
        self._steps = _scaling(rows, design)
        for part in parts(rows):
            part[:] = make_pipeline(*self._steps).transform(part)
        basis = None if design.basis is None else design.basis * self._steps[0].scale_[:, None]
        self._form = form_for(rows, self._firsts, design.kernel, basis)

    def solve(self, c: float) -> Pipeline:
        solution = self._solution(c, np.arange(len(self._classes)), self._latest.get(c))
        steps, weights, intercepts = self._form.decision(solution)
        svm, labels = LinearSVC(C=c), len(intercepts)
        kept = slice(1 if labels == 2 else 0, None)  # of two labels, scikit-learn scores the second
        svm.coef_, svm.intercept_ = weights.T[kept], intercepts[kept]
        svm.classes_, svm.n_features_in_ = np.arange(labels), len(weights)
        return make_pipeline(*self._steps, *steps, svm)

    def held_out(self, c: float, rest: Indices, held: Indices) -> Scores:
        """The margins of some examples, by an SVM that has learnt from the rest."""
        # The last C's solution is a good start, but another split's has seen what is held out.
        solution = self._solution(c, rest, self._starts.get(split := rest.tobytes()))
        self._starts[split] = self._latest[c] = solution
        scores = self._form.margins(solution)
        return np.array(
            [scores[self._firsts[at] :][: self._seen[at]].mean(axis=0) for at in held], float
        )

    def _solution(self, c: float, taught: Indices, start: Features | None) -> Features:
        weights, classes = np.zeros(len(self._classes)), self._classes[taught]
        weights[taught] = np.bincount(classes)[classes] ** -float(self._design.balance)
        costs = c * (weights / weights[taught].mean()).repeat(self._lengths) * self._shares
        if start is None:
            start = np.zeros((self._form.unknowns, len(self._design.labels)), np.float32)
        classes = self._classes.repeat(self._lengths)
        return self._form.solve(classes, costs.astype(np.float32), start)


def margins(svm: Pipeline, examples: Sequence[Example]) -> Scores:
    """(examples, labels), each the mean over its views."""
    means = []
    for first in range(0, len(examples), ROWS_AT_ONCE):
        seen = [example.seen for example in examples[first : first + ROWS_AT_ONCE]]
        scores, counts = svm.decision_function(np.concatenate(seen)), np.array([*map(len, seen)])
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        means.append(np.add.reduceat(scores, counts.cumsum() - counts) / counts[:, None])
    return np.concatenate(means)


def _shares(example: Example) -> Scores:
    """Of the picture's weight, for each of its rows. What is seen counts as two copies."""
    seen, copies = len(example.seen), len(example.copies)
    return np.array([2 / seen / (2 + copies)] * seen + [1 / (2 + copies)] * copies)


def _spread(variances: Scores) -> Scores:
    """A unit that is all but silent on a few pictures must not swamp the rest when it fires."""
    usual = np.median(variances[variances > 0]) if variances.any() else 0
    return np.asarray(np.sqrt(variances + _VARIANCE_FLOOR * usual + 1e-12))


def _scaling(rows: Features, design: Design) -> list[StandardScaler | Normalizer]:
    scaler = StandardScaler()
    for part in parts(rows):
        scaler.partial_fit(part)
    blocks = np.split(scaler.var_, np.cumsum(design.widths)[:-1])
    spread = np.concatenate([*map(_spread, blocks)])
    widths = np.repeat(design.widths, design.widths)
    if design.kernel == "hik":  # an intersection needs amounts, which start at zero
        scaler.mean_, scaler.scale_ = rows.min(axis=0), spread * widths * len(blocks)
        return [scaler]
    scaler.scale_ = spread * np.sqrt(widths)
    return [scaler, Normalizer().fit(rows[:1])]
