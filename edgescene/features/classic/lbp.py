"""Local binary patterns (Ojala and others, 2002), and three variants of their histogram."""

import cv2
import numpy as np

from edgescene.core.arrays import Features, Pixels
from edgescene.features import _texture
from edgescene.features.grey import SIZE, checked, floats

_LEVELS = 5
# The patterns with one run of ones, by its length and by where it starts.
_RUNS = np.array(
    [[(2**ones - 1) * 257 << start >> 8 & 255 for start in range(8)] for ones in range(1, 8)]
)
_OTHERS = np.setdiff1d(range(1, 255), _RUNS)


def patterns(grey: Pixels, circular: bool = True) -> Pixels:
    """Return the code of each inner pixel, from its eight neighbours on a circle or a square."""
    if grey.dtype != np.uint8 or grey.ndim != 2 or min(grey.shape) < 3:
        raise ValueError(f"give grey bytes, 3x3 or more, not {grey.dtype} of shape {grey.shape}")
    codes = np.empty(np.subtract(grey.shape, 2), np.uint8)
    _texture.patterns(np.ascontiguousarray(grey), circular, codes)
    return codes


def histogram(codes: Pixels) -> Features:
    """Return the share of each of the 256 codes."""
    counts = np.zeros(256, np.float32)
    _texture.count(codes, counts)
    return floats(counts / codes.size)


def lbp(grey: Pixels) -> Features:
    """Return the histogram (256,) of a grey square's local binary patterns."""
    return histogram(patterns(checked(grey)))


def uniform_lbp(grey: Pixels) -> Features:
    """Return the histogram (59,) of uniform patterns: 56 runs, zeros, ones, and the rest."""
    shares = lbp(grey)
    return floats([*shares[_RUNS].ravel(), shares[0], shares[255], shares[_OTHERS].sum()])


def lbp_hf(grey: Pixels) -> Features:
    """Return 38 Fourier magnitudes that turns of 45° leave alone (Ahonen and others, 2009)."""
    shares = uniform_lbp(grey)
    return floats([*np.abs(np.fft.rfft(shares[:56].reshape(7, 8))).ravel(), *shares[56:]])


def pyramid_lbp(grey: Pixels) -> Features:
    """Return histograms (1280,) of five Gaussian pyramid levels (Qian and others, 2011)."""
    levels = [checked(grey)]
    while len(levels[-1]) > SIZE >> _LEVELS - 1:
        levels.append(np.asarray(cv2.pyrDown(levels[-1]), np.uint8))
    return np.concatenate([histogram(patterns(level)) for level in levels])
