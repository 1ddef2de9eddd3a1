"""What local features give and encoders take."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgescene.core.arrays import Features
from edgescene.features.grey import floats


class Patches(NamedTuple):
    vectors: Features  # (count, width)
    places: Features  # (count, 2): the x and y of each one's middle, from 0 to 1


def on_grid(cells: Features, span: int, step: int) -> Patches:
    """From cells (rows, columns, depth), each square of `span` of them, row by row."""
    windows = sliding_window_view(cells, (span, span), axis=(0, 1))[::step, ::step]
    rows, columns = windows.shape[:2]
    places = np.empty((rows, columns, 2), np.float32)
    places[..., 0] = (np.arange(columns) * step + span / 2) / cells.shape[1]
    places[..., 1] = (np.arange(rows)[:, None] * step + span / 2) / cells.shape[0]
    vectors = floats(windows.transpose(0, 1, 3, 4, 2)).reshape(rows * columns, -1)
    return Patches(vectors, places.reshape(-1, 2))


def lengths(vectors: Features) -> Features:
    """Shape (count, 1)."""
    return floats(np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None])


def unit(vectors: Features, least: float = 1e-9) -> Features:
    """Each of length 1. One that is shorter than `least` stays short, as it is mostly noise."""
    return floats(vectors * (1 / np.maximum(lengths(vectors), least)))
