"""The report's curves, as points for its template to draw."""

import numpy as np
from sklearn.metrics import roc_curve

from edgescene.core.arrays import Indices, Scores

_STEPS = np.linspace(0, 1, 61) ** 2  # closest where the curves are steep
_MOST_CURVES = 60


def roc_curves(classes: Indices, probabilities: Scores) -> list[str]:
    """Return the labels' ROC curves and last their mean, as SVG points in a square of 100."""
    if len(present := np.unique(classes)) < 2:
        return []
    curves = [
        np.interp(_STEPS, *roc_curve(classes == label, probabilities[:, label])[:2])
        for label in present
    ]
    return [points(_STEPS, curve) for curve in (*curves[:_MOST_CURVES], np.mean(curves, axis=0))]


def points(across: Scores, up: Scores) -> str:
    """Return shares as SVG points in a square of 100.

    >>> points(np.array([0, 0.5]), np.array([0, 0.9]))
    '0.0,100.0 50.0,10.0'
    """
    return " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in zip(across, up, strict=True))
