"""The encoders against their definitions, on small made-up dictionaries."""

import numpy as np
import pytest
from sklearn.decomposition import sparse_encode
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture

from edgescene.features.descriptors import Descriptor
from edgescene.features.encoders import FisherVector, Llc, ScSpm, Spm
from edgescene.features.local.sift import sift
from edgescene.features.patches import Patches, unit
from tests.pictures import GREYS

PATCHES = sift(GREYS[0])
WORDS = unit(sift(GREYS[1]).vectors[::5])
PLAIN = {"centre": np.zeros(128, np.float32), "axes": np.eye(128, dtype=np.float32)}


def dense(words, values, count):
    codes = np.zeros((len(words), count))
    np.add.at(codes, (np.arange(len(words))[:, None], words), values)
    return codes


def in_cells(patches):
    """Which patches lie in each of the 21 cells."""
    for across in (1, 2, 4):
        x, y = (patches.positions * across).astype(int).T
        yield from (y * across + x == cell for cell in range(across**2))


@pytest.mark.parametrize("signed", [False, True])
def test_sparse_codes_are_those_of_scikit_learn(signed):
    words, vectors = (unit(each - signed * WORDS.mean(0)) for each in (WORDS, PATCHES.vectors[::9]))
    ours = dense(*ScSpm(**PLAIN, words=words).codes(vectors), len(words))
    theirs = sparse_encode(np.float64(vectors), np.float64(words), alpha=ScSpm.PENALTY)
    np.testing.assert_allclose(ours, theirs, atol=0.01)
    assert (ours < 0).any() or not signed


def test_repeated_words_do_no_harm():
    vectors, repeated = unit(PATCHES.vectors[::9]), np.tile(WORDS, (5, 1))

    def rebuilt(kind, words):
        return dense(*kind(**PLAIN, words=words).codes(vectors), len(words)) @ words

    np.testing.assert_allclose(rebuilt(ScSpm, repeated), rebuilt(ScSpm, WORDS), atol=2e-3)
    nearest = WORDS[(vectors @ WORDS.T).argmax(axis=1)]
    np.testing.assert_allclose(rebuilt(Llc, repeated), nearest, atol=1e-4)


def test_llc_codes_are_the_best_mix_of_the_nearest_words():
    vectors = unit(PATCHES.vectors[::40])
    for vector, words, weights in zip(
        vectors, *Llc(**PLAIN, words=WORDS).codes(vectors), strict=True
    ):
        assert [*words] == [*np.linalg.norm(WORDS - vector, axis=1).argsort()[:5]]
        first, *rest = WORDS[words]
        others = np.linalg.lstsq(np.transpose(rest - first), vector - first, rcond=None)[0]
        np.testing.assert_allclose(weights, [1 - others.sum(), *others], atol=0.01 + Llc.RIDGE * 20)


def test_spm_counts_the_nearest_words_in_each_cell():
    nearest = pairwise_distances_argmin(PATCHES.vectors, WORDS * 0.7)
    counts = np.array(
        [np.bincount(nearest[each], minlength=len(WORDS)) for each in in_cells(PATCHES)]
    )
    expected = counts / len(nearest) * np.repeat([0.25, 0.25, 0.5], [1, 4, 16])[:, None]
    np.testing.assert_allclose(
        Spm(**PLAIN, words=WORDS * 0.7)(PATCHES), expected.ravel(), atol=1e-6
    )


@pytest.mark.parametrize("kind", [ScSpm, Llc])
def test_codes_are_pooled_by_their_largest_size(kind):
    encoder = kind(**PLAIN, words=WORDS)
    codes = np.abs(dense(*encoder.codes(unit(PATCHES.vectors)), len(WORDS)))
    expected = np.concatenate([codes[each].max(axis=0) for each in in_cells(PATCHES)])
    np.testing.assert_allclose(encoder(PATCHES), expected, atol=1e-5)


def test_a_fisher_vector_is_the_gradient_of_the_likelihood():
    training, vectors = np.float32(np.random.default_rng(0).normal(size=(2, 200, 2)))
    mixture = GaussianMixture(3, covariance_type="diag", random_state=0).fit(np.float64(training))
    learnt = map(np.float32, (mixture.weights_, mixture.means_, mixture.covariances_))
    ours = FisherVector(np.float32([0, 0]), np.eye(2, dtype="f"), *learnt)(
        Patches(vectors, vectors)
    )

    def gradient(array, at):
        before = mixture.score(np.float64(vectors))
        array[at] += 1e-6
        after = mixture.score(np.float64(vectors))
        array[at] -= 1e-6
        return (after - before) / 1e-6

    by_mean, by_precision = (
        np.reshape([gradient(each, at) for at in np.ndindex(3, 2)], (3, 2))
        for each in (mixture.means_, mixture.precisions_cholesky_)
    )
    deviations = np.sqrt(mixture.covariances_)
    gradients = np.hstack([by_mean * deviations, -by_precision / deviations / np.sqrt(2)])
    expected = (gradients / np.sqrt(mixture.weights_)[:, None]).reshape(1, -1)
    np.testing.assert_allclose(unit((ours * np.abs(ours))[None]), unit(expected), atol=2e-3)


@pytest.mark.parametrize(
    "change",
    [
        {"words": WORDS[:2]},
        {"words": WORDS[:, :64]},
        {"words": WORDS[None]},
        {"words": np.ones((5000, 128), np.float32)},
        {"axes": np.ones((2, 128, 128), np.float32)},
        {"centre": np.ones((2, 1, 128), np.float32)},
        {"spare": WORDS},
    ],
)
@pytest.mark.parametrize("name", ["sift-spm", "sift-scspm", "sift-llc"])
def test_arrays_that_do_not_fit_never_reach_a_kernel(name, change):
    with pytest.raises(ValueError, match="do not fit"):
        Descriptor(name, {**PLAIN, "words": WORDS, **change})
