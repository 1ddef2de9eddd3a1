"""The spatial pyramid: a picture as 1, 2x2 and 4x4 cells."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features

FINEST = 16


def cells_of(places: Features) -> NDArray[np.intp]:
    """Which of the 4x4 cells each place is in, counted row by row."""
    x, y = (places * 4).astype(np.intp).clip(0, 3).T
    return np.asarray(4 * y + x)


def levels(finest: Features, pool: Callable[..., Features]) -> Features:
    """From (16, words) to (21, words), with the whole picture first. `pool` is a sum or a max."""
    quarters = pool(finest.reshape(2, 2, 2, 2, -1), axis=(1, 3)).reshape(4, -1)
    return np.vstack([pool(quarters, axis=0), quarters, finest])
