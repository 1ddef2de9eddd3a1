"""HMAX (Riesenhuber and Poggio, 1999): filter, pool, compare with prototypes, pool again."""

import cv2
import numpy as np

from edgescene.core.arrays import Features, Pixels
from edgescene.features.encoders import WordEncoder
from edgescene.features.grey import SIZE, checked, floats
from edgescene.features.patches import Patches, lengths, on_grid, unit
from edgescene.features.pyramid import cells_of

_BANDS, _SCALES_A_BAND = 4, 3
_POOL = 4  # pixels from one C1 unit to the next; each takes the largest of twice that span
_TAPS = np.arange(-4, 5) / 1.2
_GAUSSIAN = np.exp(-(_TAPS**2) / 2) / np.exp(-(_TAPS**2) / 2).sum()
_FIRST = _TAPS * _GAUSSIAN  # derivatives of the Gaussian
_SECOND = (_TAPS**2 - _TAPS**2 @ _GAUSSIAN) * _GAUSSIAN
_XX_YY_XY = (_SECOND, _GAUSSIAN), (_GAUSSIAN, _SECOND), (_FIRST, _FIRST)


def c1_patches(grey: Pixels) -> Patches:
    """Return patches of 4x4 C1 units in four orientations, with the four bands laid out 2x2."""
    picture, vectors, positions = floats(checked(grey)), [], []
    for band in range(_BANDS):
        # The picture shrinks where the filters would grow (Mutch and Lowe, 2008).
        units = round(SIZE / _POOL * 2 ** (-band / 2))
        sides = [round(_POOL * units * 2 ** (-at / 6)) for at in range(_SCALES_A_BAND)]
        c1 = np.max([_c1(_resized(picture, side), units) for side in sides], axis=0)
        patches = on_grid(np.sqrt(c1), 4, 2)
        vectors.append(unit(patches.vectors, 8))
        positions.append((patches.positions + divmod(band, 2)) / 2)
    return Patches(np.concatenate(vectors), floats(np.concatenate(positions)))


def _c1(picture: Features, units: int) -> Features:
    """S1 is the second derivative of a Gaussian, which three separable filters steer."""
    xx, yy, xy = (floats(cv2.sepFilter2D(picture, -1, *pair)) for pair in _XX_YY_XY)
    mean, window = (xx + yy) / 2, np.ones((2 * _POOL, 2 * _POOL), np.uint8)
    middles = ((np.arange(units) + 0.5) * len(picture) / units).astype(int)
    pooled = [cv2.dilate(np.abs(s1), window) for s1 in (xx, mean + xy, yy, mean - xy)]
    return floats(np.dstack([layer[middles][:, middles] for layer in pooled]))


def _resized(picture: Features, side: int) -> Features:
    while len(picture) >= 2 * side:
        picture = floats(cv2.pyrDown(picture))
    return floats(cv2.resize(picture, (side, side)))


class Prototypes(WordEncoder):
    """S2 and C2: each prototype's best match in each quarter of each band."""

    def __call__(self, patches: Patches) -> Features:
        """Return the C2 responses, of shape (16 * prototypes,)."""
        vectors, cells = self.projected(patches), cells_of(patches.positions)
        similarity = vectors @ self.words.T - lengths(vectors) ** 2 / 2
        best = [similarity[cells == cell].max(axis=0) for cell in range(16)]
        return floats(np.exp(4 * (best - self.half_squares))).ravel()
