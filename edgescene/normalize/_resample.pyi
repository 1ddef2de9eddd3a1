import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.frame import Lens

def resample_packed(
    pixels: Pixels,
    blue_first: bool,
    blank: int,
    view: Matrix,
    lens: Lens | None,
    out: NDArray[np.float32],
) -> None: ...
def resample_yuv(
    y: Pixels,
    u: Pixels,
    v: Pixels,
    red: float,
    blue: float,
    full_range: bool,
    view: Matrix,
    lens: Lens | None,
    out: NDArray[np.float32],
) -> None: ...
def contrast(picture: NDArray[np.float32]) -> float: ...
def nearest_gap(first: NDArray[np.float32], others: NDArray[np.float32]) -> float: ...
