"""Accuracy and the other metrics of section 3.2 of the thesis, from held-out answers."""

from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from edgescene.core.arrays import Indices, Scores

BINS = 10
NAMES = ("accuracy", "precision", "recall", "f_measure", "auc")


def by_label(classes: Indices, probabilities: Scores) -> dict[int, dict[str, Any]]:
    """Score each label that occurs against all others. A label that is alone has no AUC."""
    present, rows = np.unique(classes).tolist(), {}
    columns = precision_recall_fscore_support(
        classes, probabilities.argmax(axis=1), labels=present, average=None, zero_division=0
    )
    for label, *values, count in zip(present, *columns, strict=True):
        row = {"pictures": int(count), **dict(zip(NAMES[1:4], map(float, values), strict=True))}
        curve = classes == label, probabilities[:, label]
        rows[label] = {**row, "auc": float(roc_auc_score(*curve)) if len(present) > 1 else None}
    return rows


def overall(classes: Indices, probabilities: Scores) -> dict[str, float | None]:
    """Return the accuracy over pictures, and the other metrics as means over labels."""
    labels = by_label(classes, probabilities).values()
    accuracy = float(np.mean(probabilities.argmax(axis=1) == classes))
    metrics: dict[str, float | None] = {"accuracy": accuracy}
    for name in NAMES[1:]:
        values = [label[name] for label in labels]
        metrics[name] = None if None in values else float(np.mean(values))
    return metrics


def std_over_folds(
    classes: Indices, probabilities: Scores, folds: Indices
) -> dict[str, float | None]:
    """Return the standard deviation of each of `overall`'s metrics."""
    parts = [overall(classes[folds == at], probabilities[folds == at]) for at in np.unique(folds)]
    return {name: std([v for part in parts if (v := part[name]) is not None]) for name in NAMES}


def std(values: list[float]) -> float | None:
    """Return the standard deviation of a sample, which one value does not have."""
    return float(np.std(values, ddof=1)) if len(values) > 1 else None


def reliability(classes: Indices, probabilities: Scores) -> tuple[Indices, Scores, Scores]:
    """Return the count, mean confidence and accuracy of each tenth of confidence that occurs."""
    confidence, hits = probabilities.max(axis=1), probabilities.argmax(axis=1) == classes
    bins = np.unique((confidence * BINS).astype(int).clip(max=BINS - 1), return_inverse=True)[1]
    counts = np.bincount(bins)
    return counts, np.bincount(bins, confidence) / counts, np.bincount(bins, hits) / counts


def calibration_error(classes: Indices, probabilities: Scores) -> float:
    """Return the expected calibration error: the mean gap between confidence and accuracy."""
    counts, confidence, accuracy = reliability(classes, probabilities)
    return float(np.average(np.abs(confidence - accuracy), weights=counts))
