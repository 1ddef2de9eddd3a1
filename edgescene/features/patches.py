"""What local features give and encoders take."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgescene.core.arrays import Features
from edgescene.features.grey import floats


class Patches(NamedTuple):
    """A picture's local features, and where each lies."""

    vectors: Features  # (count, width)
    positions: Features  # (count, 2): the x and y of each one's middle, from 0 to 1


def on_grid(cells: Features, span: int, step: int) -> Patches:
    """Gather cells (rows, columns, depth) into patches `span` cells wide, one every `step`."""
    windows = sliding_window_view(cells, (span, span), axis=(0, 1))[::step, ::step]
    rows, columns = windows.shape[:2]
    positions = np.empty((rows, columns, 2), np.float32)
    positions[..., 0] = (np.arange(columns) * step + span / 2) / cells.shape[1]
    positions[..., 1] = (np.arange(rows)[:, None] * step + span / 2) / cells.shape[0]
    vectors = floats(windows.transpose(0, 1, 3, 4, 2)).reshape(rows * columns, -1)
    return Patches(vectors, positions.reshape(-1, 2))


def lengths(vectors: Features) -> Features:
    """Return the Euclidean norm of each row, in shape (count, 1)."""
    return floats(np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None])


def unit(vectors: Features, least: float = 1e-9) -> Features:
    """Scale rows to norm 1. One that is shorter than `least` stays short, as it is mostly noise."""
    return floats(vectors * (1 / np.maximum(lengths(vectors), least)))
