"""Speeded-up robust features (Bay and others, 2008), at the blobs that its detector finds."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features, Pixels
from edgescene.features.grey import SIZE, checked, floats
from edgescene.features.local import _surf
from edgescene.features.patches import Patches, unit

_OCTAVES = {1: (9, 15, 21, 27), 2: (15, 27, 39, 51), 4: (27, 51, 75, 99)}  # step: filter sizes
_SCALE_PER_PIXEL = 1.2 / 9
_MARGIN = 160  # the corner of the largest patch, 10 scales wide and turned, lies 145 pixels out
_MOST = 500
_WINDOW = floats(np.exp(-((np.arange(20) - 9.5) ** 2) / (2 * 3.3**2)))


def surf(grey: Pixels, upright: bool = True) -> Patches:
    """Return SURF vectors (count, 64) of up to 500 blobs, the strongest first.

    Unless `upright`, each patch is turned to its own main direction, which suits matching two
    pictures but loses what is level and what is plumb in a scene.
    """
    padded = np.pad(checked(grey), _MARGIN, "symmetric")
    integral = np.asarray(cv2.integral(padded), np.intc)
    points = _blobs(integral)
    angles, sums = np.zeros(len(points), np.float32), np.zeros((len(points), 4, 4, 4), np.float32)
    if not upright:
        _surf.orient(integral, _MARGIN, points, angles)
    _surf.describe(integral, _MARGIN, points, angles, _WINDOW, sums)
    return Patches(unit(sums.reshape(-1, 64)), floats((points[:, :2] + 0.5) / SIZE))


def _blobs(integral: NDArray[np.intc]) -> Features:
    """(count, 3): the x, y and scale of the peaks of the Hessian's determinant."""
    found = []
    for step, sizes in _OCTAVES.items():
        layers = np.empty((len(sizes), SIZE // step, SIZE // step), np.float32)
        for size, layer in zip(sizes, layers, strict=True):
            _surf.hessians(integral, _MARGIN, size, step, layer)
        around = [floats(cv2.dilate(layer, np.ones((3, 3), np.uint8))) for layer in layers]
        for at in range(1, len(sizes) - 1):
            highest = np.maximum(np.maximum(around[at - 1], around[at + 1]), around[at])
            y, x = np.nonzero((layers[at] == highest) & (layers[at] > 0))
            scales = np.full(len(x), sizes[at] * _SCALE_PER_PIXEL)
            found.append(np.column_stack([x * step, y * step, scales, layers[at, y, x]]))
    peaks = np.concatenate(found)
    return floats(peaks[np.argsort(-peaks[:, 3], kind="stable")[:_MOST], :3])
