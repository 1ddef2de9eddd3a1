"""CENTRIST (Wu and Rehg, 2011): census histograms of 31 blocks, each reduced by PCA."""

import cv2
import numpy as np

from edgescene.core.arrays import Features, Pixels
from edgescene.features.classic.lbp import histogram, patterns
from edgescene.features.encoders import Encoder
from edgescene.features.grey import SIZE, checked, floats
from edgescene.features.patches import Patches, unit

_BLOCK = SIZE // 4


def census_blocks(grey: Pixels) -> Patches:
    """Return census histograms (31, 254), of 25, 5 and 1 blocks as the picture is halved."""
    grey, shares, positions = checked(grey), [], []
    for across in (4, 2, 1):
        codes = patterns(grey, circular=False)
        # A second grid lies over the seams of the first.
        for starts in (np.arange(across), np.arange(across - 1) + 0.5):
            for top, left in ((int(y * _BLOCK), int(x * _BLOCK)) for y in starts for x in starts):
                shares.append(histogram(codes[top : top + _BLOCK - 2, left : left + _BLOCK - 2]))
                positions.append((np.array([left, top]) + _BLOCK / 2) / len(grey))
        grey = np.asarray(cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    # The two codes of a flat patch would outweigh the rest.
    roots = np.sqrt(floats(shares)[:, 1:-1])
    return Patches(unit(floats(roots - roots.mean(axis=1, keepdims=True))), floats(positions))


class SpatialPca(Encoder):
    """The principal components of each block, side by side."""

    def __call__(self, patches: Patches) -> Features:
        """Return a vector of shape (31 * components,)."""
        return self.projected(patches).ravel()
