"""Accuracy and the other measures of section 3.2 of the thesis, from held-out answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from edgescene.core.arrays import Features, Indices, Scores

BINS = 10
NAMES = ("accuracy", "precision", "recall", "f_measure", "auc")


@dataclass(frozen=True)
class LabelMeasures:
    pictures: int
    precision: float
    recall: float
    f_measure: float
    auc: float | None  # None if no other label occurs


def by_label(classes: Indices, probabilities: Scores) -> dict[int, LabelMeasures]:
    """For each label that occurs, against all others."""
    present = np.unique(classes)
    rows = precision_recall_fscore_support(
        classes, probabilities.argmax(axis=1), labels=present, zero_division=0
    )
    return {
        int(label): LabelMeasures(
            int(count),
            float(precision),
            float(recall),
            float(f_measure),
            float(roc_auc_score(classes == label, probabilities[:, label]))
            if len(present) > 1
            else None,
        )
        for label, precision, recall, f_measure, count in zip(present, *rows, strict=True)
    }


def overall(classes: Indices, probabilities: Scores) -> dict[str, float | None]:
    """Accuracy is over pictures, and the others are means over labels."""
    labels = by_label(classes, probabilities).values()
    measures: dict[str, float | None] = {
        "accuracy": float(np.mean(probabilities.argmax(axis=1) == classes))
    }
    for name in NAMES[1:]:
        values = [getattr(each, name) for each in labels]
        measures[name] = None if None in values else float(np.mean(values))
    return measures


def spread(classes: Indices, probabilities: Scores, folds: Indices) -> dict[str, float | None]:
    """Each measure's standard deviation over the folds."""
    parts = [
        overall(classes[folds == each], probabilities[folds == each]) for each in np.unique(folds)
    ]
    known = {name: [value for part in parts if (value := part[name]) is not None] for name in NAMES}
    return {
        name: float(np.std(each, ddof=1)) if len(each) > 1 else None for name, each in known.items()
    }


def reliability(classes: Indices, probabilities: Scores) -> tuple[NDArray[np.intp], Scores, Scores]:
    """For each tenth of confidence that occurs: its count, mean confidence and accuracy."""
    confidence, hits = probabilities.max(axis=1), probabilities.argmax(axis=1) == classes
    bins = np.unique((confidence * BINS).astype(int).clip(max=BINS - 1), return_inverse=True)[1]
    counts = np.bincount(bins)
    return counts, np.bincount(bins, confidence) / counts, np.bincount(bins, hits) / counts


def calibration_error(classes: Indices, probabilities: Scores) -> float:
    counts, confidence, accuracy = reliability(classes, probabilities)
    return float(np.average(np.abs(confidence - accuracy), weights=counts))


def separability(features: Features, classes: Indices) -> float:
    """The S score: all of the features' scatter over that within labels, or 1 + equation 3.5."""
    within = sum(
        features[classes == each].var(axis=0, dtype=float).sum() * np.mean(classes == each)
        for each in np.unique(classes)
    )
    return float(features.var(axis=0, dtype=float).sum() / within)
