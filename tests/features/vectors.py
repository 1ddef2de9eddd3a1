"""A made-up picture and codebooks, and each descriptor's numbers for them in short form.

descriptor_vectors.json holds what release 0.1.0 computed. Saved models depend on these numbers, so
it is never made again; a new descriptor adds its own line.
"""

import numpy as np

from edgescene.features import descriptors, encoders
from edgescene.features.classic.centrist import SpatialPca


def noise(seed, *shape):
    """From 0 to 1. NumPy promises that the legacy generator never changes."""
    return np.random.RandomState(seed).random_sample(shape).astype(np.float32)


def picture():
    """Blocks of four sizes on a ramp. Only whole numbers are added, so every machine agrees."""
    layers = [
        np.kron(np.uint8(noise(side, 256, 256) * 48), np.ones((side, side), np.uint8))[:256, :256]
        for side in (1, 3, 11, 37)
    ]
    return np.uint8(sum(layers) + np.arange(256)[:, None] // 4)


def codebook(name):
    local, encoder = descriptors.LEARNT[name]
    patches = local(picture().T).vectors
    axes = (noise(1, patches.shape[1], 8) - 0.5) / 2
    arrays = {"centre": patches.mean(axis=0), "axes": axes}
    scale = ((patches - arrays["centre"]) @ axes).std()
    words = (noise(2, 12, 8) - 0.5) * 3
    if encoder is encoders.FisherVector:
        variances = (noise(3, 12, 8) + 0.5) * scale**2
        weights = np.float32(np.arange(1, 13) / 78)
        return arrays | {"weights": weights, "means": words * scale, "variances": variances}
    if encoder in (encoders.ScSpm, encoders.Llc):
        return arrays | {"words": words / np.linalg.norm(words, axis=1, keepdims=True)}
    return arrays if encoder is SpatialPca else arrays | {"words": words * scale}


def summary(name):
    """The vector's size, its norm, and 12 random projections, to which every value contributes."""
    arrays = codebook(name) if name in descriptors.LEARNT else None
    vector = np.float64(descriptors.Descriptor(name, arrays).describe(picture()))
    signs = np.sign(noise(4, 12, len(vector)) - 0.5)
    return [len(vector), np.linalg.norm(vector), *signs @ vector]
