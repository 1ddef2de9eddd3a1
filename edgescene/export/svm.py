"""A one-against-all linear SVM whose margins become calibrated probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from edgescene.export.examples import Example
from edgescene.features.network import Features

Scores = NDArray[np.float64]
_VARIANCE_FLOOR = 0.1  # times the median variance


@dataclass(frozen=True)
class Svm:
    """Probabilities are the softmax of `sharpness` times the margins, one for each label."""

    pipeline: Pipeline
    sharpness: float = 1.0

    @classmethod
    def fit(cls, features: Features, classes: NDArray[np.intp], weights: Scores, c: float) -> Self:
        """`classes` run from 0, with none left out."""
        scaler = StandardScaler().fit(features)
        # A unit that is all but silent on a few pictures must not swamp the rest when it fires.
        scaler.scale_ = np.sqrt(scaler.var_ + _VARIANCE_FLOOR * np.median(scaler.var_) + 1e-12)
        unit_length = Normalizer().fit(features)
        scaled = unit_length.transform(scaler.transform(features))
        svm = LinearSVC(C=c, dual=True, tol=0.01, max_iter=10_000, random_state=0)
        svm.fit(scaled, classes, sample_weight=weights)
        return cls(make_pipeline(scaler, unit_length, svm))

    def margins(self, features: Features) -> Scores:
        margins: Scores = self.pipeline.decision_function(features)
        # With two labels there is one column, in favour of the second.
        return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins

    def probabilities(self, views: Features) -> Scores:
        """For one picture, from the features of its views."""
        return mean_probabilities(self.margins(views), self.sharpness)


def mean_probabilities(margins: Scores, sharpness: float) -> Scores:
    """From margins (..., views, labels) to probabilities (..., labels)."""
    return np.asarray(softmax(sharpness * margins, axis=-1).mean(axis=-2))


def summary(c: float) -> str:
    return f"linear SVM, one against all, C={c:g}, calibrated by temperature scaling"


def fit_examples(examples: list[Example], labels: tuple[str, ...], c: float) -> Svm:
    """Each label weighs the same, however many pictures it has."""
    rows = [np.concatenate([example.seen, example.copies]) for example in examples]
    lengths = np.array([len(each) for each in rows])
    classes = np.array([labels.index(example.label) for example in examples])
    weights = len(examples) / len(labels) / np.bincount(classes)[classes] / lengths
    return Svm.fit(np.concatenate(rows), classes.repeat(lengths), weights.repeat(lengths), c)


def calibrated_sharpness(margins: Scores, classes: NDArray[np.intp]) -> float:
    """The sharpness under which held-out pictures are most likely (temperature scaling).

    `margins` has shape (pictures, views, labels), and the views' probabilities are averaged.
    """
    count, _, labels = margins.shape
    # As in Platt's method, n right answers justify a confidence of (n + 1) / (n + 2) and not of 1.
    doubt = 1 / (count + 2)
    targets = np.where(np.eye(labels, dtype=bool)[classes], 1 - doubt, doubt / (labels - 1))

    def loss(log_sharpness: float) -> float:
        probabilities = mean_probabilities(margins, np.exp(log_sharpness))
        return float(-(targets * np.log(probabilities + 1e-300)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 6), method="bounded").x))
