"""From SigLIP's embedding of a sentence to a direction among the built-in network's features."""

import functools
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from sklearn.preprocessing import normalize

from edgescene.core.arrays import Features
from edgescene.model.archive import BUILTIN

# Chosen on tuning photographs. With SigLIP's whole prior, a few words win far too often; with none,
# a rare condition such as night is found in a third of all pictures.
PRIOR_OF_A_PLACE, PRIOR_OF_A_CONDITION = 0.2, 1.0
SLOPE = 2.1  # from a standard score to a calibrated logit
STEP = 1 / 127  # in which directions are stored, as int8


class Directions(NamedTuple):
    """For each name, the weights (names, dimensions) and the intercept of its standard score."""

    weights: Features
    intercepts: Features

    def take(self, rows: slice | list[int]) -> Self:
        """Return those of some names."""
        return self._replace(weights=self.weights[rows], intercepts=self.intercepts[rows])


class ReadOut(NamedTuple):
    """A ridge map from the built-in network's embedding to SigLIP's, arranged for scoring names.

    A name's score has the same spread over the training pictures as every other's.
    """

    mean: Features  # (embedding,)
    axes: Features  # (embedding, dimensions), which whiten it
    text_mean: Features  # (768,)
    text_axes: Features  # (768, dimensions)
    picture_mean: Features  # (768,), of SigLIP's embeddings
    weights: Features  # of the names that ship, in their order
    intercepts: Features

    @property
    def shipped(self) -> Directions:
        """The directions of the names that ship."""
        return Directions(self.weights, self.intercepts)

    def directions(self, sentences: Features, priors: Features | float) -> Directions:
        """Take SigLIP's embeddings (count, 768), and the share of its prior that each keeps."""
        centred = sentences - self.text_mean
        weights, spreads = normalize(centred @ self.text_axes, return_norm=True)
        rounded = (weights / STEP).round() * STEP
        return Directions(rounded, priors * (centred @ self.picture_mean) / spreads)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a file that `write` made."""
        with np.load(path) as saved:
            return cls(*(saved[name].astype(np.float32) for name in cls._fields))

    def write(self, path: Path) -> None:
        """Write a compact .npz file."""
        with path.open("wb") as file:
            halves = {name: array.astype(np.float16) for name, array in self._asdict().items()}
            np.savez_compressed(file, allow_pickle=False, **halves)


def read_out_file(model: Path) -> Path:
    """Return where the read-out lies that belongs to a built-in model's file."""
    return model.with_name(f"{model.stem}-siglip.npz")


@functools.cache
def builtin_read_out() -> ReadOut:
    """Return the read-out that ships with the built-in network."""
    return ReadOut.read(read_out_file(BUILTIN))
