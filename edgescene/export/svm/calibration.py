"""From an SVM's margins to probabilities that can be taken at their word."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_expit, softmax

from edgescene.core.arrays import Scores


class Calibration(NamedTuple):
    """Platt's sigmoid, scaled to add up to one.

    All labels share it, so ten pictures a label are enough to fit it, and it never changes which
    label wins. A plain softmax is too sure of large margins and too unsure of small ones.
    """

    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, margins: Scores) -> Scores:
        return np.asarray(softmax(log_expit(self.slope * margins + self.offset), axis=-1))


def calibrate(margins: Scores, classes: NDArray[np.intp]) -> tuple[Calibration, float]:
    """The most likely calibration for held-out margins (pictures, labels), and its mean loss."""
    count, labels = margins.shape
    # As in Platt's method, n right answers justify a confidence of (n + 1) / (n + 2) and not of 1.
    doubt = 1 / (count + 2)
    targets = np.where(np.eye(labels, dtype=bool)[classes], 1 - doubt, doubt / (labels - 1))

    def loss(values: Scores) -> float:
        likelihood = (targets * np.log(Calibration(*values)(margins) + 1e-300)).sum()
        return float(values[1] ** 2 / 8 - likelihood)  # few pictures leave the offset near zero

    found = minimize(loss, [5, 0], bounds=[(0.05, 400), (-8, 8)])
    return Calibration(*found.x.tolist()), float(found.fun / count)
