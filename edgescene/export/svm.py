"""A one-against-all linear SVM whose margins become calibrated probabilities."""

from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from edgescene.export.calibration import Calibration, Scores
from edgescene.export.examples import Example
from edgescene.features.network import Features

_VARIANCE_FLOOR = 0.1  # times the median variance


class Svm(NamedTuple):
    pipeline: Pipeline
    calibration: Calibration = Calibration()

    def margins(self, features: Features) -> Scores:
        margins: Scores = self.pipeline.decision_function(features)
        # With two labels there is one column, in favour of the second.
        return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins

    def probabilities(self, views: Features) -> Scores:
        """For one picture, from the features of its views."""
        return self.calibration(self.margins(views))


def summary(c: float) -> str:
    return f"linear SVM, one against all, C={c:g}, calibrated by Platt's method"


def fit_svm(
    examples: list[Example],
    labels: tuple[str, ...],
    c: float,
    balance: float = 1.0,
    basis: Features | None = None,
) -> Svm:
    """Fit to the examples and their copies. Every label must occur.

    Args:
        balance: from 0, where each picture weighs the same, to 1, where each label does.
        basis: (directions, width). The SVM is fitted along these directions in feature space and
            then written in terms of the features, so it costs nothing when classifying.
    """
    classes = np.array([labels.index(example.label) for example in examples])
    weights = np.bincount(classes)[classes] ** -float(balance)
    shares = [_shares(example) for example in examples]
    lengths = [len(each) for each in shares]
    weights = (weights / weights.mean()).repeat(lengths) * np.concatenate(shares)
    features = np.concatenate([rows for each in examples for rows in (each.seen, each.copies)])

    scaler = StandardScaler().fit(features)
    # A unit that is all but silent on a few pictures must not swamp the rest when it fires.
    scaler.scale_ = np.sqrt(scaler.var_ + _VARIANCE_FLOOR * np.median(scaler.var_) + 1e-12)
    unit_length = Normalizer().fit(features)
    scaled = unit_length.transform(scaler.transform(features))

    svm = LinearSVC(C=c, dual=True, tol=0.01, max_iter=10_000, random_state=0)
    if basis is None:
        svm.fit(scaled, classes.repeat(lengths), sample_weight=weights)
    else:
        projection = (basis * scaler.scale_).T
        projection /= (scaled @ projection).std(axis=0) * np.sqrt(len(basis))
        svm.fit(scaled @ projection, classes.repeat(lengths), sample_weight=weights)
        svm.coef_, svm.n_features_in_ = svm.coef_ @ projection.T, len(projection)
    return Svm(make_pipeline(scaler, unit_length, svm))


def _shares(example: Example) -> Scores:
    """Of the picture's weight, for each of its rows. What is seen counts as two copies."""
    seen, copies = len(example.seen), len(example.copies)
    return np.array([2 / seen / (2 + copies)] * seen + [1 / (2 + copies)] * copies)
