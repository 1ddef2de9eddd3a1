import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Matrix

def fit(
    points: NDArray[np.float32],
    at_border: NDArray[np.uint8],
    hull: NDArray[np.float32],
    claimed: NDArray[np.uint8],
    out: Matrix,
) -> int: ...
