"""From a picture's patches to one vector. An encoder's fields are the arrays that it has learnt."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features
from edgescene.features import _coding
from edgescene.features.grey import floats
from edgescene.features.patches import Patches, unit
from edgescene.features.pyramid import FINEST, cells_of, levels

Words = NDArray[np.intc]
NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Encoder(ABC):
    """The base of the encoders, which first centre and project each patch."""

    centre: Features  # (width,)
    axes: Features  # (width, fewer or as many)

    def __post_init__(self) -> None:
        if self.axes.ndim != 2 or not 0 < self.axes.shape[1] <= len(self.axes):
            raise ValueError("a projection is a matrix that keeps or lessens the width")

    def projected(self, patches: Patches) -> Features:
        """Return the patches' vectors after the projection."""
        return np.asarray((patches.vectors - self.centre) @ self.axes)

    @abstractmethod
    def __call__(self, patches: Patches) -> Features:
        """Encode a picture's patches as one vector."""


@dataclass(frozen=True, eq=False)
class WordEncoder(Encoder):
    """An encoder with a dictionary of visual words."""

    words: Features  # (count, projected width)

    def __post_init__(self) -> None:
        super().__post_init__()
        # The compiled code does not check this.
        if self.words.ndim != 2 or not NEIGHBOURS <= len(self.words) <= _coding.LARGEST_DICTIONARY:
            raise ValueError(f"a dictionary has {NEIGHBOURS} to {_coding.LARGEST_DICTIONARY} words")

    @cached_property
    def gram(self) -> Features:
        """The dot product of each pair of words."""
        return np.asarray(self.words @ self.words.T)

    @cached_property
    def half_squares(self) -> Features:
        """Half of each word's squared norm."""
        return floats(np.square(self.words).sum(axis=1) / 2)

    def _nearest(self, products: Features, count: int) -> Words:
        found = np.zeros((len(products), count), np.intc)
        _coding.nearest(products, self.half_squares, np.empty(count, np.float32), found)
        return found


class Spm(WordEncoder):
    """Spatial pyramid matching: nearest words counted in each cell (Lazebnik and others, 2006)."""

    _WEIGHTS = floats([[0.25]] * 5 + [[0.5]] * FINEST)

    def __call__(self, patches: Patches) -> Features:
        """Return weighted histograms of shape (21 * words,)."""
        nearest = self._nearest(self.projected(patches) @ self.words.T, 1)[:, 0]
        bins = cells_of(patches.positions) * len(self.words) + nearest
        shares = np.bincount(bins, minlength=FINEST * len(self.words)) / max(len(bins), 1)
        return (levels(floats(shares).reshape(FINEST, -1), np.sum) * self._WEIGHTS).ravel()


class PooledCodes(WordEncoder):
    """An encoder that codes each patch by a few words, and max-pools over a spatial pyramid."""

    def __call__(self, patches: Patches) -> Features:
        """Return pooled codes of shape (21 * words,)."""
        words, values = self.codes(unit(self.projected(patches)))
        finest = np.zeros((FINEST, len(self.words)), np.float32)
        _coding.pool_largest(words, values, cells_of(patches.positions), finest)
        return levels(finest, np.max).ravel()

    @abstractmethod
    def codes(self, vectors: Features) -> tuple[Words, Features]:
        """Return each vector's words and their weights, both of shape (count, code length)."""


class ScSpm(PooledCodes):
    """Sparse codes, max-pooled over a spatial pyramid (Yang and others, 2009)."""

    PENALTY = 0.3  # twice theirs, which is as accurate for less than half the work

    def codes(self, vectors: Features) -> tuple[Words, Features]:
        """Return each vector's lasso solution as words and weights, padded with zeros."""
        words = np.zeros((len(vectors), _coding.LONGEST_CODE), np.intc)
        values = np.zeros(words.shape, np.float32)
        _coding.sparse_codes(vectors @ self.words.T, self.gram, self.PENALTY, words, values)
        return words, values


class Llc(PooledCodes):
    """Locality-constrained linear codes, max-pooled over a pyramid (Wang and others, 2010)."""

    RIDGE = 1e-4

    def codes(self, vectors: Features) -> tuple[Words, Features]:
        """Return each vector's nearest words, and the weights with sum 1 that best rebuild it."""
        words = self._nearest(vectors @ self.words.T, NEIGHBOURS)
        offsets = self.words[words] - vectors[:, None]
        covariances = offsets @ offsets.transpose(0, 2, 1)
        ridges = self.RIDGE * np.einsum("pww->p", covariances) + 1e-9
        covariances += ridges[:, None, None] * np.eye(NEIGHBOURS, dtype=np.float32)
        weights = np.linalg.solve(covariances, np.ones((*words.shape, 1), np.float32))[..., 0]
        return words, floats(weights / weights.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class FisherVector(Encoder):
    """The gradient of a Gaussian mixture's log-likelihood (Sánchez and others, 2013)."""

    weights: Features  # (Gaussians,)
    means: Features  # (Gaussians, projected width)
    variances: Features

    def __call__(self, patches: Patches) -> Features:
        """Return a unit vector of shape (2 * Gaussians * projected width,)."""
        vectors = self.projected(patches)
        powers = np.hstack([vectors, vectors * vectors, np.ones((len(vectors), 1), np.float32)])
        shares = powers @ self._log_density
        shares -= shares.max(axis=1, keepdims=True)
        # Without the floor, the sums would be slowed by denormal numbers.
        np.exp(np.maximum(shares, -30, out=shares), out=shares)
        sums = shares.T @ (powers / shares.sum(axis=1, keepdims=True))
        first, second, count = np.split(sums, [vectors.shape[1], -1], axis=1)

        by_mean = (first - self.means * count) / np.sqrt(self.variances)
        by_variance = (second - self.means * (2 * first - self.means * count)) / self.variances
        gradients = (
            np.hstack([by_mean, (by_variance - count) / 2**0.5]) / self.weights[:, None] ** 0.5
        )
        return unit(floats(np.sign(gradients) * np.sqrt(np.abs(gradients))).reshape(1, -1)).ravel()

    @cached_property
    def _log_density(self) -> Features:
        """Takes a vector, its squares and a 1 to the logarithm of each weighted density."""
        constants = (self.means**2 / self.variances + np.log(self.variances)).sum(axis=1) / 2
        parts = self.means / self.variances, -0.5 / self.variances, np.log(self.weights) - constants
        return floats(np.column_stack(parts).T)
