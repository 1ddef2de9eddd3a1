"""Affine moment invariants of patches.

Bringing a patch to unit variance in every direction undoes any affine change but a turn or a
mirroring. Flusser's (2000) products of complex moments are blind to those.
"""

import numpy as np

from edgescene.core.arrays import Features, Pixels
from edgescene.features.grey import checked, floats
from edgescene.features.local import _invariants
from edgescene.features.patches import Patches, on_grid

_Y, _X = np.divmod(np.arange(256.0), 16)
_POWERS = np.column_stack([_X, _Y, _X * _X, _X * _Y, _Y * _Y])
_TURNS = np.array([3, 2, 4, 1])  # p - q of c30, c31, c40 and c32


def moments(grey: Pixels) -> Patches:
    """Return moment invariants (961, 17), of 16x16 patches every 8 pixels."""
    vectors, positions = on_grid(floats(checked(grey))[..., None], 16, 8)
    # Counted from black, the moments would mostly be those of a plain square.
    return Patches(invariants(vectors - vectors.min(axis=1, keepdims=True) + 1), positions)


def invariants(masses: Features) -> Features:
    """Compute invariants (count, 17) of masses (count, 256). Roots bring them to like sizes."""
    if masses.shape[1:] != (256,):
        raise ValueError(f"give rows of 16x16 masses, not shape {masses.shape}")
    totals = masses.sum(axis=1)
    shares = floats(masses / totals[:, None])
    x, y, xx, xy, yy = (shares @ _POWERS).T
    xx, xy, yy = xx - x * x, xy - x * y, yy - y * y
    area = np.sqrt(xx * yy - xy * xy)
    a, b, c = 1 / np.sqrt(xx), -xy / np.sqrt(xx) / area, np.sqrt(xx) / area
    whitenings = floats(np.column_stack([a, 0 * a, -a * x, b, c, -b * x - c * y]))
    sums = np.empty((len(masses), 22), np.float32)
    _invariants.of_each(shares, whitenings, sums)

    turning = sums[:, :20].view(np.complex64)
    c21 = turning[:, :1]
    together = turning[:, 1:5] * (c21.conj() / (np.abs(c21) + 1e-9)) ** _TURNS
    values = np.column_stack([np.abs(turning), together.real, sums[:, 20:]])
    return floats(np.column_stack([np.log(totals / area), np.cbrt(values)]))
