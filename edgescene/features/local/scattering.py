"""The scattering transform (Bruna and Mallat, 2013).

It is the modulus of Morlet wavelets' responses, and of their responses to that, each averaged over
8 pixels.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features, Pixels
from edgescene.features.bandpass import Bank, spectrum_of
from edgescene.features.grey import SIZE, checked, floats
from edgescene.features.patches import Patches, on_grid, unit

SCALES, ORIENTATIONS = 3, 4
_MARGIN = 16
_PADDED = SIZE + 2 * _MARGIN
_FAINT = 4  # a patch's norm, below which it is mostly noise; set by eye


def scattering(grey: Pixels) -> Patches:
    """Return vectors (961, 96), of 16x16 patches: the first order in 2x2 cells, and the second."""
    first, second = (np.sqrt(np.maximum(order, 0)) for order in coefficients(grey))
    cells, positions = on_grid(first, 2, 1)
    whole = (second[:-1, :-1] + second[:-1, 1:] + second[1:, :-1] + second[1:, 1:]) / 2
    return Patches(unit(np.hstack([cells, whole.reshape(len(cells), -1)]), _FAINT), positions)


def coefficients(grey: Pixels) -> tuple[Features, Features]:
    """Return the coefficients of the first order (32, 32, 12) and the second (32, 32, 48)."""
    padded = np.pad(checked(grey), _MARGIN, "reflect")
    spectrum, first, second = spectrum_of(floats(padded)), [], []
    for scale in range(SCALES):
        for strength in _bank(scale, 0).moduli(spectrum):
            first.append(_averaged(strength))
            coarser = [_bank(other, scale) for other in range(scale + 1, SCALES)]
            inner = spectrum_of(strength) if coarser else spectrum
            second += [_averaged(u) for bank in coarser for u in bank.moduli(inner)]
    return np.stack(first, axis=-1), np.stack(second, axis=-1)


@cache
def _bank(scale: int, halvings: int) -> Bank:
    """The wavelets of a scale, for a picture that has been halved so often."""
    size, octave = _PADDED >> halvings, 2 ** (scale - halvings)
    angles = (ORIENTATIONS // 2 - 1 - np.arange(ORIENTATIONS)) * np.pi / ORIENTATIONS
    envelope = np.outer(*[_bell(size, 0.8 * octave, 0)] * 2)
    waves = [
        np.outer(
            *(_bell(size, 0.8 * octave, 0.375 / octave * part(angle)) for part in (np.cos, np.sin))
        )
        for angle in angles
    ]
    transfers = [wave - envelope * wave[0, 0] / envelope[0, 0] for wave in waves]  # of zero mean
    return Bank(np.array(transfers), _PADDED >> scale)


def _bell(size: int, deviation: float, frequency: float) -> NDArray[np.float64]:
    """The spectrum of a sampled wave under a Gaussian, which repeats with period 1."""
    offsets = np.fft.fftfreq(size) - frequency + np.arange(-1, 2)[:, None]
    return np.asarray(np.exp(-2 * (np.pi * deviation * offsets) ** 2).sum(axis=0))


def _averaged(strength: Features) -> Features:
    weights = _averaging(len(strength))
    return np.asarray(weights @ strength @ weights.T)


@cache
def _averaging(side: int) -> Features:
    """(32, side): a Gaussian about every eighth pixel inside the margin."""
    offsets = np.arange(side) * _PADDED / side - np.arange(_MARGIN, _MARGIN + SIZE, 8)[:, None]
    weights = np.exp(-((offsets / (0.4 * 2**SCALES)) ** 2) / 2) * (np.abs(offsets) <= _MARGIN)
    return floats(weights / weights.sum(axis=1, keepdims=True))
