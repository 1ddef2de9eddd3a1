"""Pictures of the world at large, as the built-in network sees them."""

import functools
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from sklearn.preprocessing import normalize

from edgescene.core.arrays import Features
from edgescene.model.archive import BUILTIN

_STEPS = 127  # the directions are stored in 8 bits


class World(NamedTuple):
    """A space in which cosines say how alike two pictures are, and a sample of pictures in it."""

    mean: Features  # (width,)
    axes: Features  # (width, dimensions), the principal axes of the standardized features
    directions: Features  # (pictures, dimensions), of unit length

    def project(self, embeddings: Features) -> Features:
        """Return unit vectors (count, dimensions) for the built-in network's features."""
        return np.asarray(normalize((embeddings - self.mean) @ self.axes), np.float32)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a file that `write` made."""
        with np.load(path) as saved:
            mean, axes, directions = (saved[name].astype(np.float32) for name in cls._fields)
        return cls(mean, axes, normalize(directions))

    def write(self, path: Path) -> None:
        """Write a compact .npz file."""
        steps = _STEPS * self.directions / np.abs(self.directions).max(axis=1, keepdims=True)
        with path.open("wb") as file:
            axes, directions = self.axes.astype(np.float16), steps.round().astype(np.int8)
            np.savez_compressed(file, mean=self.mean, axes=axes, directions=directions)


def world_file(model: Path) -> Path:
    """Return where the world lies that belongs to a built-in model's file."""
    return model.with_name(f"{model.stem}-world.npz")


@functools.cache
def builtin_world() -> World:
    """Return the world that ships with the built-in network."""
    return World.read(world_file(BUILTIN))
