"""Tone mapping of HDR (PQ and HLG) to the ordinary pictures that a network expects."""

import numpy as np
from numpy.typing import NDArray

from edgescene.core.frame import YuvCoding

_STEPS = 1024
_SIGNAL = np.linspace(0, 1, _STEPS)
_KNEE = 0.6  # of white, above which highlights are compressed; set by eye
# ITU-R BT.2087: from BT.2020's primaries to BT.709's, in linear light.
_TO_709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def _pq(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """Candelas a square metre, by ITU-R BT.2100."""
    root = signal ** (1 / 78.84375)
    return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (
        1 / 0.1593017578125
    )


def _hlg(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """The same, on a display of 1,000."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray(1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2)


# White paper is 203 candelas in either (ITU-R BT.2408), and becomes 1.
_LIGHT = {
    name: (curve(_SIGNAL) / 203).astype(np.float32) for name, curve in (("pq", _pq), ("hlg", _hlg))
}


def tone_map(picture: NDArray[np.float32], coding: YuvCoding) -> None:
    """Tone-map RGB planes (3, height, width) from 0 to 255 in place, compressing highlights."""
    light = _LIGHT[coding.transfer].take(
        (picture * ((_STEPS - 1) / 255) + 0.5).astype(np.intp), mode="clip"
    )
    if coding.standard == "bt2020":
        light = np.tensordot(_TO_709, light, 1).clip(0)
    # Reinhard's extended curve takes the peak to white, and so changes nothing if it is white.
    above = np.maximum(light - _KNEE, 0) / (1 - _KNEE)
    peak = max(float(above.max()), 1)
    light += (1 - _KNEE) * (above * (1 + above / peak**2) / (1 + above) - above)
    gamma = 2.2 if coding.full_range else 2.4  # as in ordinary photographs, or in ordinary video
    picture[:] = 255 * light.clip(0, 1) ** np.float32(1 / gamma)
