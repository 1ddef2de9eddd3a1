"""The sample of the world against which a taught model judges whether a frame is `unknown`."""

import numpy as np
from sklearn.decomposition import PCA

from edgescene.core.arrays import Features
from edgescene.export.svm.world import World

# More of either gained nothing on the tuning sets, and every frame is compared with them all.
_PICTURES, _DIMENSIONS = 2048, 96
_FITTED_TO = 6000
_DEVIATION_FLOOR = 0.1  # times the median


def world_of(embeddings: Features) -> World:
    """Take features (pictures, views, width). Every other picture is used in a random view."""
    count = min(_FITTED_TO, len(embeddings))
    rows = embeddings[np.arange(count), np.arange(count) % 2]
    mean, deviation = rows.mean(axis=0), rows.std(axis=0)
    deviation += _DEVIATION_FLOOR * np.median(deviation)
    axes = PCA(_DIMENSIONS, svd_solver="full").fit((rows - mean) / deviation).components_.T
    world = World(mean, axes / deviation[:, None], rows[:0])
    return world._replace(directions=world.project(rows[:_PICTURES]))
