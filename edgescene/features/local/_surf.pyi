import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features

def hessians(
    integral: NDArray[np.intc], margin: int, size: int, step: int, out: Features
) -> None: ...
def orient(integral: NDArray[np.intc], margin: int, points: Features, angles: Features) -> None: ...
def describe(
    integral: NDArray[np.intc],
    margin: int,
    points: Features,
    angles: Features,
    weights: Features,
    out: Features,
) -> None: ...
