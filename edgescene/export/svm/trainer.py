"""Fitting the scaler and the SVM to examples, each of which has several rows of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import gen_batches

from edgescene.core.arrays import Features, Indices, Scores
from edgescene.export.data.extraction import Example
from edgescene.export.recipe import Kernel
from edgescene.export.svm.calibration import Calibration
from edgescene.export.svm.estimator import SquaredHingeSVC, pose
from edgescene.export.svm.primal import ROWS_AT_ONCE
from edgescene.export.svm.scaler import BlockScaler


@dataclass(frozen=True)
class SvmConfig:
    """What is decided before a classifier is trained.

    Attributes:
        widths: of each network's and descriptor's features.
        unfitted_descriptors: whose features are yet to be added, as they need a codebook.
        fixed_view: whether the labels are states of one view.
        tuned: C and the calibration, if they are not to be chosen again.
    """

    labels: tuple[str, ...]
    widths: tuple[int, ...]
    kernel: Kernel = "linear"
    unfitted_descriptors: tuple[str, ...] = ()
    fixed_view: bool = False
    tuned: tuple[float, Calibration] | None = None

    def classes(self, examples: Sequence[Example]) -> Indices:
        """Return each example's position in `labels`."""
        index = {label: position for position, label in enumerate(self.labels)}
        return np.array([index[example.label] for example in examples], np.intp)


class SvmTrainer:
    """A training set, scaled and posed once to be solved for one C and one split after another."""

    def __init__(self, examples: Sequence[Example], config: SvmConfig) -> None:
        self._config, self._classes = config, config.classes(examples)
        self._views = np.array([len(example.features) for example in examples])
        self._lengths = self._views + [len(example.copies) for example in examples]
        self._firsts = self._lengths.cumsum() - self._lengths
        self._shares = np.concatenate([*map(_row_shares, examples)])
        self._by_split: dict[bytes, Features] = {}  # the latest solutions, to start from
        self._by_c: dict[float, Features] = {}

        rows = np.concatenate([part for e in examples for part in (e.features, e.copies)])
        self._scaler = BlockScaler(config.widths, config.kernel == "hik").fit(rows)
        for batch in gen_batches(len(rows), ROWS_AT_ONCE):  # in place, as they may fill memory
            rows[batch] = self._scaler.transform(rows[batch])
        self._problem = pose(rows, config.kernel, self._firsts)

    def fit(self, c: float, calibration: Calibration | None = None) -> Pipeline:
        """Return a `BlockScaler` and a `SquaredHingeSVC`, fitted to all the examples."""
        svm = SquaredHingeSVC(c, self._config.kernel, calibration).fit_problem(
            self._problem,
            np.arange(len(self._config.labels)),
            self._classes.repeat(self._lengths),
            self._row_weights(np.arange(len(self._classes))),
            self._by_c.get(c),
        )
        return make_pipeline(self._scaler, svm)

    def held_out_margins(self, c: float, train: Indices, held_out: Indices) -> Scores:
        """Return the margins of some examples, by an SVM that is fitted to others."""
        # The last C's solution is a good start, but another split's has seen what is held out.
        zeros = np.zeros((self._problem.unknowns, len(self._config.labels)), np.float32)
        start = self._by_split.get(split := train.tobytes(), zeros)
        costs = (c * self._row_weights(train)).astype(np.float32)
        weights = self._problem.solve(self._classes.repeat(self._lengths), costs, start).weights
        self._by_split[split] = self._by_c[c] = weights
        scores = self._problem.margins(weights)
        views = [scores[self._firsts[at] :][: self._views[at]] for at in held_out]
        return np.array([rows.mean(axis=0) for rows in views], float)

    def _row_weights(self, train: Indices) -> Scores:
        weights, classes = np.zeros(len(self._classes)), self._classes[train]
        weights[train] = 1 / np.bincount(classes)[classes]  # so that each label weighs the same
        return np.asarray((weights / weights[train].mean()).repeat(self._lengths) * self._shares)


def margins(pipeline: Pipeline, examples: Sequence[Example]) -> Scores:
    """Return each example's mean margins over its views, as (examples, labels)."""
    means = []
    for batch in gen_batches(len(examples), ROWS_AT_ONCE):
        views = [example.features for example in examples[batch]]
        scores = pipeline[-1].margins(pipeline[0].transform(np.concatenate(views)))
        counts = np.array([*map(len, views)])
        means.append(np.add.reduceat(scores, counts.cumsum() - counts) / counts[:, None])
    return np.concatenate(means)


def _row_shares(example: Example) -> Scores:
    """Share a picture's weight among its rows. Its views together count as two copies."""
    views, copies = len(example.features), len(example.copies)
    return np.array([2 / views / (2 + copies)] * views + [1 / (2 + copies)] * copies)
