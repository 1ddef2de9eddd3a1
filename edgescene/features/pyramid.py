"""The spatial pyramid: a picture as 1, 2x2 and 4x4 cells."""

from collections.abc import Callable

import numpy as np

from edgescene.core.arrays import Features, Indices

FINEST = 16


def cells_of(positions: Features) -> Indices:
    """Return the index of the 4x4 cell that each position is in, counted row by row."""
    x, y = (positions * 4).astype(np.intp).clip(0, 3).T
    return np.asarray(4 * y + x)


def levels(finest: Features, pool: Callable[..., Features]) -> Features:
    """Pool (16, words) into (21, words) by a sum or a max, with the whole picture first."""
    quarters = pool(finest.reshape(2, 2, 2, 2, -1), axis=(1, 3)).reshape(4, -1)
    return np.vstack([pool(quarters, axis=0), quarters, finest])
