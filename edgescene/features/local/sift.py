"""Dense SIFT (Lowe, 2004; Lazebnik and others, 2006).

The vectors are square roots, as in RootSIFT (Arandjelović and Zisserman, 2012).
"""

import cv2
import numpy as np

from edgescene.core.arrays import Pixels
from edgescene.features import _texture
from edgescene.features.grey import SIZE, checked, floats
from edgescene.features.patches import Patches, lengths, on_grid, unit

_FAINT = 40  # the length of a patch whose gradients are half a level a pixel: mostly noise
_WINDOW = np.exp(-((np.arange(4) - 1.5) ** 2) / 8)  # a Gaussian of half the patch's width
_WEIGHTS = floats(np.outer(_WINDOW, _WINDOW).repeat(8))


def sift(grey: Pixels) -> Patches:
    """Return SIFT vectors of 16x16 patches every 8 pixels: 4x4 cells of 8 directions.

    >>> vectors, positions = sift(np.zeros((256, 256), np.uint8))
    >>> vectors.shape, positions.shape
    ((961, 128), (961, 2))
    """
    picture = floats(checked(grey))
    dx, dy = (cv2.Sobel(picture, -1, x, 1 - x, ksize=1) for x in (1, 0))
    strengths, angles = map(floats, cv2.cartToPolar(dx, dy))
    cells = np.zeros((SIZE // 4 + 2, SIZE // 4 + 2, 8), np.float32)
    _texture.sift_cells(strengths, angles * np.float32(4 / np.pi), cells)

    vectors, positions = on_grid(cells[1:-1, 1:-1], 4, 2)
    vectors *= _WEIGHTS
    # No single edge may make up much of a patch.
    length = lengths(vectors)
    np.minimum(vectors, np.float32(0.2) * length, out=vectors)
    return Patches(unit(np.sqrt(vectors, out=vectors)) * np.minimum(length / _FAINT, 1), positions)
