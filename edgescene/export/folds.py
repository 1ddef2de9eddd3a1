"""Folds for cross-validation that keep copies of one picture together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import radius_neighbors_graph
from sklearn.preprocessing import StandardScaler

from edgescene.features.network import Features

FOLDS = 5
_SAME_PICTURE = 0.1  # cosine distance between standardized features


class Folds(NamedTuple):
    of_picture: NDArray[np.intp]
    # Labels whose pictures are all near copies of each other, and so had to be split.
    monotonous: list[str]


def deal_folds(features: Features, labels: list[str], random: np.random.Generator) -> Folds:
    """Every label needs two pictures, and is then left in the training set of every fold."""
    standardized = StandardScaler().fit_transform(features)
    folds, monotonous, dealt = np.empty(len(labels), np.intp), [], 0
    for label in dict.fromkeys(labels):
        members = np.flatnonzero([each == label for each in labels])
        alike = radius_neighbors_graph(standardized[members], _SAME_PICTURE, metric="cosine")
        count, groups = connected_components(alike, directed=False)
        if count == 1:
            monotonous.append(label)
            count, groups = len(members), np.arange(len(members))
        folds[members] = (dealt + random.permutation(count)[groups]) % FOLDS
        dealt += count
    return Folds(folds, monotonous)
