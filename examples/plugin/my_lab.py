"""A descriptor and a normalizer for edgescene. docs/plugins.md explains them."""

import numpy as np


def slopes(grey):
    """How strong the edges are, in each of 16 directions."""
    down, across = np.gradient(grey.astype(np.float32))
    angles, strengths = np.arctan2(down, across) % np.pi, np.hypot(down, across)
    return np.log1p(np.histogram(angles, 16, (0, np.pi), weights=strengths)[0])


def trim(rgb):
    """The corners of the box around all that is not black."""
    rows, columns = np.nonzero(rgb.max(axis=2) >= min(rgb.max(), 20))
    left, top, right, bottom = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    return [(left, top), (right, top), (right, bottom), (left, bottom)]
