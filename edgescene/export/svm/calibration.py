"""From an SVM's margins to probabilities that match how often it is right."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, softmax

from edgescene.core.arrays import Indices, Scores


class Calibration(NamedTuple):
    """Platt's sigmoid, scaled to add up to one.

    All labels share it, so ten pictures a label are enough to fit it, and it never changes which
    label wins. A plain softmax is too sure of large margins and too unsure of small ones.
    """

    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, margins: Scores) -> Scores:
        """Turn margins (..., labels) into probabilities."""
        return np.asarray(softmax(log_expit(self.slope * margins + self.offset), axis=-1))


def calibrate(margins: Scores, classes: Indices) -> tuple[Calibration, float]:
    """Fit a calibration to held-out margins (pictures, labels). Return it and its mean loss."""
    count, labels = margins.shape
    # As in Platt's method, n right answers justify a confidence of (n + 1) / (n + 2) and not of 1.
    smoothing = 1 / (count + 2)
    is_right = np.eye(labels, dtype=bool)[classes]
    targets = np.where(is_right, 1 - smoothing, smoothing / (labels - 1))

    def loss(values: Scores) -> float:
        likelihood = (targets * np.log(Calibration(*values)(margins) + 1e-300)).sum()
        return float(values[1] ** 2 / 8 - likelihood)  # few pictures leave the offset near zero

    found = minimize(loss, [5, 0], bounds=[(0.05, 400), (-8, 8)])
    return Calibration(*found.x.tolist()), float(found.fun / count)
