"""The thesis's measure of how well features separate the classes."""

import numpy as np

from edgescene.core.arrays import Features, Indices


def s_score(features: Features, classes: Indices) -> float:
    """Return all of the features' scatter over that within classes, or 1 + equation 3.5."""
    within = sum(
        features[classes == label].var(axis=0, dtype=float).sum() * np.mean(classes == label)
        for label in np.unique(classes)
    )
    return float(features.var(axis=0, dtype=float).sum() / within)
