import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features

LONGEST_CODE: int
LARGEST_DICTIONARY: int

def sparse_codes(
    products: Features, gram: Features, penalty: float, words: NDArray[np.intc], values: Features
) -> None: ...
def nearest(
    products: Features, half_squares: Features, best: Features, words: NDArray[np.intc]
) -> None: ...
def pool_largest(
    words: NDArray[np.intc], values: Features, cells: NDArray[np.intp], out: Features
) -> None: ...
