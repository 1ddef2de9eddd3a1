"""Histograms of oriented gradients (Dalal and Triggs, 2005)."""

import cv2
import numpy as np

from edgescene.core.arrays import Pixels
from edgescene.features import _texture
from edgescene.features.grey import SIZE, checked, floats
from edgescene.features.patches import Patches, on_grid, unit


def hog(grey: Pixels) -> Patches:
    """Return HOG vectors (961, 36): 16x16 patches every 8 pixels, in 2x2 cells of 9 bins."""
    roots = np.sqrt(checked(grey), dtype=np.float32)
    dx, dy = (floats(cv2.Sobel(roots, -1, x, 1 - x, ksize=1)) for x in (1, 0))
    cells = np.zeros((SIZE // 8, SIZE // 8, 9), np.float32)
    _texture.hog_cells(dx, dy, np.empty(SIZE, np.float32), np.empty(SIZE, np.intc), cells)
    vectors, positions = on_grid(cells, 2, 1)
    return Patches(unit(np.minimum(unit(vectors), np.float32(0.2))), positions)
