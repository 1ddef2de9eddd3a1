import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features

PANEL_WIDTH: int

def add_intersections(rows: Features, panels: Features, out: Features) -> None: ...
def sweep(
    gram: Features,
    classes: NDArray[np.intp],
    costs: Features,
    order: NDArray[np.intp],
    weights: Features,
    margins: Features,
) -> float: ...
