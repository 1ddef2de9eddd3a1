"""The SVM's optimization problem on a kernel matrix, whose cost ignores the features' width."""

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features
from edgescene.export.svm import _gram

_FLAT_ENOUGH = 0.03
_MOST_SWEEPS = 200


def solve(gram: Features, classes: NDArray[np.intp], costs: Features, start: Features) -> Features:
    """The problem of `hinge.solve`, by coordinate descent on its dual (Hsieh and others, 2008).

    `start` and the result have shape (rows, labels), and the margins are `gram @ result`.
    """
    weights = np.array(start.T, order="C")
    margins, random = weights @ gram, np.random.default_rng(0)
    for _ in range(_MOST_SWEEPS):
        order = random.permutation(np.flatnonzero(costs))
        if _gram.sweep(gram, classes, costs, order, weights, margins) < _FLAT_ENOUGH:
            break
    return weights.T
