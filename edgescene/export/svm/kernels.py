"""The RBF and histogram-intersection kernels, in float32."""

import numpy as np
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

from edgescene.core.arrays import Features
from edgescene.export.recipe import Kernel
from edgescene.export.svm import _gram

_BLOCK = 256  # supports and features at a time, which then stay in the processor's cache


def kernel_values(kernel: Kernel, rows: Features, supports: Features) -> Features:
    """Return each row's kernel value with each support vector, as (rows, supports).

    `rbf` is exp(-d²/2), which suits rows of unit length. `hik` sums the smaller of each pair.

    >>> kernel_values("hik", np.float32([[1, 4]]), np.float32([[2, 2], [0, 9]])).tolist()
    [[3.0, 4.0]]
    """
    if kernel == "hik":
        blocks = gen_batches(len(supports), _BLOCK)
        return np.hstack([_intersections(rows, supports[block]) for block in blocks])
    values: Features = rows @ supports.T
    if kernel == "rbf":
        values -= row_norms(rows, squared=True)[:, None] / 2
        values -= row_norms(supports, squared=True) / 2
        np.exp(values, out=values)
    return values


def gram_matrix(kernel: Kernel, rows: Features) -> Features:
    """Return the kernel values among the rows, of which symmetry spares half."""
    if kernel != "hik":
        return kernel_values(kernel, rows, rows)  # NumPy sees the symmetry
    gram = np.empty((len(rows),) * 2, np.float32)
    for block in gen_batches(len(rows), _BLOCK):
        values = _intersections(rows[block.start :], rows[block])
        gram[block.start :, block], gram[block, block.start :] = values, values.T
    return gram


def _intersections(rows: Features, supports: Features) -> Features:
    if rows.shape[1:] != supports.shape[1:]:
        raise ValueError(f"rows of shape {rows.shape} do not fit supports of {supports.shape}")
    rows = np.ascontiguousarray(rows, np.float32)
    padded = np.pad(supports, ((0, -len(supports) % _gram.PANEL_WIDTH), (0, 0)))
    panels = padded.reshape(-1, _gram.PANEL_WIDTH, rows.shape[1]).transpose(0, 2, 1)
    sums = np.zeros((len(rows), len(padded)), np.float32)
    for block in gen_batches(rows.shape[1], _BLOCK):
        _gram.add_intersections(
            rows[:, block], np.ascontiguousarray(panels[:, block], np.float32), sums
        )
    return sums[:, : len(supports)]
