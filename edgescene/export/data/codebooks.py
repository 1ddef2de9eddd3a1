"""Learning a descriptor's codebook from pictures."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from edgescene.core.arrays import Features, Pixels
from edgescene.features.classic.centrist import SpatialPca
from edgescene.features.classic.hmax import Prototypes
from edgescene.features.descriptors import LEARNT, Descriptor
from edgescene.features.encoders import Encoder, FisherVector, Llc, PooledCodes, ScSpm, Spm
from edgescene.features.grey import floats
from edgescene.features.patches import unit

_PICTURES, _PATCHES = 300, 40_000
_ROUNDS = 10  # of k-means, and of fitting the mixture
_WORDS: dict[type, int] = {Spm: 200, Prototypes: 256, ScSpm: 1024, Llc: 1024}
_GAUSSIANS = 256
_AXES = {SpatialPca: 40, FisherVector: 64}


def fit_descriptor(name: str, greys: Sequence[Pixels], seed: int = 0) -> Descriptor:
    """Return the named descriptor, with any codebook that it needs fitted to grey squares."""
    if name not in LEARNT:
        return Descriptor(name)
    if not len(greys):
        raise ValueError(f"{name} needs pictures to learn its dictionary from")
    local, encoder = LEARNT[name]
    random = np.random.default_rng(seed)
    chosen = random.permutation(len(greys))[:_PICTURES].tolist()
    share = -(-_PATCHES // len(chosen))
    sample = np.concatenate([random.permutation(local(greys[at]).vectors)[:share] for at in chosen])
    # Blank or very few pictures give fewer different patches than there are words to find.
    distinct = len({vector.tobytes() for vector in sample})
    filler = random.normal(0, 1e-3, (max(1024 - distinct, 2), sample.shape[1]))
    sample = floats(np.vstack([sample, filler]))

    pca = PCA(min(_AXES.get(encoder, math.inf), sample.shape[1]), svd_solver="covariance_eigh")
    centre, axes = pca.fit(sample).mean_, pca.components_.T
    if issubclass(encoder, PooledCodes):  # whitened half way, words overlap less and code better
        axes = axes / (pca.explained_variance_ / pca.explained_variance_[0] + 1e-3) ** 0.25
    projected = floats((sample - centre) @ axes)
    # k-means adds up its threads' sums in no fixed order, and one recipe must give one model.
    # It is meant to stop after `_ROUNDS`, and a few equal words do no harm.
    quietly = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with threadpool_limits(1, "openmp"), quietly:
        arrays = {"centre": centre, "axes": axes, **_words(encoder, projected, seed)}
    return Descriptor(name, {key: floats(array) for key, array in arrays.items()})


def _words(encoder: type[Encoder], sample: Features, seed: int) -> dict[str, Features]:
    def centres(points: Features, count: int) -> Features:
        found = KMeans(count, init="random", n_init=1, max_iter=_ROUNDS, random_state=seed)
        return floats(found.fit(points).cluster_centers_)

    if encoder is SpatialPca:
        return {}
    if encoder is FisherVector:
        mixture = GaussianMixture(
            _GAUSSIANS,
            covariance_type="diag",
            reg_covar=1e-3 * float(sample.var()) + 1e-9,
            tol=0,
            max_iter=_ROUNDS,
            init_params="random_from_data",
            means_init=centres(sample, _GAUSSIANS),
            precisions_init=np.tile(2 / (sample.var(axis=0) + 1e-9), (_GAUSSIANS, 1)),
            random_state=seed,
        )
        mixture.fit(sample.astype(np.float64))
        return {
            "weights": mixture.weights_,
            "means": mixture.means_,
            "variances": mixture.covariances_,
        }
    if issubclass(encoder, PooledCodes):
        return {"words": unit(centres(unit(sample), _WORDS[encoder]))}
    return {"words": centres(sample, _WORDS[encoder])}
