"""GIST (Oliva and Torralba, 2001): Gabor energy at 4 scales and 8 orientations in 4x4 blocks."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features, Pixels
from edgescene.features.bandpass import Bank, spectrum_of
from edgescene.features.grey import SIZE, checked, floats

MARGIN = 16
PADDED = SIZE + 2 * MARGIN
_SIDES = (144, 90, 54, 36)  # of each scale's window; multiples of 18, so that blocks stay whole
_COARSE = 32  # the side at which the wide blur is done
_BLUR = 1.06  # there; it halves what makes four waves across the picture


def gist(grey: Pixels) -> Features:
    """Return a grey square's GIST: 512 values, by scale, orientation, row and column."""
    padded = np.pad(whitened(checked(grey)), MARGIN, "symmetric")
    spectrum, blocks = spectrum_of(padded), []
    for bank, side in zip(_banks(), _SIDES, strict=True):
        blocks += [
            _averaging(side) @ response @ _averaging(side).T for response in bank.moduli(spectrum)
        ]
    return floats(blocks).ravel()


def whitened(grey: Pixels) -> Features:
    """Return the picture's logarithm, less its local mean and over its local contrast."""
    detail = floats(cv2.LUT(grey, np.log1p(np.arange(256, dtype=np.float32))))
    detail -= _blurred(detail)
    return floats(detail / (np.sqrt(_blurred(detail * detail)) + 0.2))


def transfers(scale: int) -> NDArray[np.float64]:
    """Return one scale's eight filters: Gaussians in the radius and angle of a frequency."""
    plane = np.fft.fftfreq(PADDED) + 1j * np.fft.fftfreq(PADDED)[:, None]
    angles = np.angle(plane * np.exp(1j * np.pi / 8 * np.arange(8))[:, None, None])
    radii = np.abs(plane) / (0.3 / 1.85**scale)
    return np.asarray(np.exp(-3.5 * (radii - 1) ** 2 - 2 * np.pi * angles**2))


@cache
def _banks() -> list[Bank]:
    return [Bank(transfers(scale), side) for scale, side in enumerate(_SIDES)]


@cache
def _averaging(side: int) -> Features:
    """(4, side): the means over each quarter of what lies inside the margin."""
    margin, block = side * MARGIN // PADDED, side * SIZE // PADDED // 4
    plain = np.pad(np.eye(4).repeat(block, axis=1) / block, ((0, 0), (margin, margin)))
    early = (1 - side / PADDED) / 2  # each sample is of the first pixel that it stands for
    return floats((1 - early) * plain + early * np.roll(plain, 1, axis=1))


def _blurred(picture: Features) -> Features:
    coarse = cv2.resize(picture, (_COARSE, _COARSE), interpolation=cv2.INTER_AREA)
    coarse = cv2.GaussianBlur(coarse, (0, 0), _BLUR, borderType=cv2.BORDER_REFLECT)
    return floats(cv2.resize(coarse, (SIZE, SIZE)))
