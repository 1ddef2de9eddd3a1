"""The kinds of array that pass between folders."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (height, width) or (height, width, channels)
PlanarRgb = NDArray[np.float32]  # (3, height, width), from 0 to 255
Matrix = NDArray[np.floating[Any]]  # float64, though NumPy's annotations often forget it
Features = NDArray[np.float32]
Scores = NDArray[np.float64]
Indices = NDArray[np.intp]
Arrays = Mapping[str, Features]  # what a descriptor has learnt, by name
