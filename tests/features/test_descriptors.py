"""Each descriptor against an independent implementation, or against what it must be blind to."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from edgescene.features.classic import centrist, gist, hmax, lbp
from edgescene.features.descriptors import FIXED, LOCAL_FEATURES, NAMES, Descriptor
from edgescene.features.local import hog, moments, scattering, sift, surf
from edgescene.features.patches import unit
from tests.features import vectors as pinned
from tests.pictures import GREYS
from tests.support import PALACE

NOISE = np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8)
Y, X = np.mgrid[:256, :256]
PARTS = {**FIXED, **LOCAL_FEATURES, "centrist": centrist.census_blocks, "hmax": hmax.c1_patches}


def error(ours, theirs):
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)


@pytest.mark.parametrize("name", NAMES)
def test_the_numbers_are_those_that_saved_models_were_taught_with(name):
    stored = json.loads(Path(__file__).with_name("descriptor_vectors.json").read_text())
    (size, *numbers), (stored_size, *expected) = pinned.summary(name), stored[name]
    assert size == stored_size
    # Processors round differently, so a patch that lies between two words may change sides.
    share = 0.02 if name.endswith("-spm") else 0.003
    np.testing.assert_allclose(numbers, expected, rtol=0, atol=share * expected[0])


def test_the_grey_square_is_what_opencv_makes():
    grey = cv2.cvtColor(PALACE, cv2.COLOR_RGB2GRAY)
    theirs = cv2.resize(grey, (256, 256), interpolation=cv2.INTER_AREA)
    assert np.abs(np.int16(GREYS[0]) - theirs).max() <= 1


@pytest.mark.parametrize("grey", [NOISE, NOISE[:37, :51], *GREYS])
def test_lbp_is_that_of_scikit_image(grey):
    feature = pytest.importorskip("skimage.feature")
    theirs = feature.local_binary_pattern(grey, 8, 1)[1:-1, 1:-1]
    # Rounding decides for it where an interpolated neighbour equals the pixel.
    assert np.mean(lbp.patterns(grey) == theirs) > 0.998


def test_uniform_lbp_has_the_bins_of_scikit_image():
    feature = pytest.importorskip("skimage.feature")
    codes = feature.local_binary_pattern(GREYS[0], 8, 1, "nri_uniform")[1:-1, 1:-1]
    theirs = np.bincount(codes.astype(int).ravel()) / codes.size
    np.testing.assert_allclose(np.sort(lbp.uniform_lbp(GREYS[0])), np.sort(theirs), atol=1e-3)


def test_the_census_compares_with_the_square_of_neighbours():
    around = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]
    bits = [np.roll(GREYS[0], (-y, -x), (0, 1)) >= GREYS[0] for y, x in around]
    expected = np.packbits(bits, axis=0, bitorder="little")[0, 1:-1, 1:-1]
    np.testing.assert_array_equal(lbp.patterns(GREYS[0], circular=False), expected)


def test_lbp_hf_ignores_a_turn_that_uniform_lbp_sees():
    turned = np.rot90(GREYS[0])
    assert error(lbp.lbp_hf(turned), lbp.lbp_hf(GREYS[0])) < 1e-5
    assert error(lbp.uniform_lbp(turned), lbp.uniform_lbp(GREYS[0])) > 0.1


@pytest.mark.parametrize("grey", [NOISE, *GREYS])
def test_hog_is_that_of_scikit_image(grey):
    feature = pytest.importorskip("skimage.feature")
    theirs = feature.hog(grey.astype(float), 9, (8, 8), (2, 2), transform_sqrt=True)
    assert error(hog.hog(grey).vectors.ravel(), theirs) < 2e-3


@pytest.mark.parametrize("grey", GREYS)
def test_sift_is_like_that_of_opencv(grey):
    vectors, positions = sift.sift(grey)
    # Its cells are 1.5 sizes wide, and its directions run the other way round.
    points = [cv2.KeyPoint(x, y, 4 / 1.5, 0) for x, y in (positions * 256 - 0.5).tolist()]
    theirs = cv2.SIFT_create(sigma=0.5).compute(grey, points)[1].reshape(-1, 16, 8)
    cosines = (unit(vectors**2) * unit(theirs[..., -np.arange(8)].reshape(-1, 128))).sum(axis=1)
    assert np.median(cosines) > 0.98


@pytest.mark.parametrize("grey", GREYS)
def test_gist_is_that_of_whole_transforms(grey):
    spectrum = np.fft.fft2(np.pad(gist.whitened(grey), gist.MARGIN, "symmetric"))
    filters = np.concatenate([gist.transfers(scale) for scale in range(4)])
    maps = np.abs(np.fft.ifft2(spectrum * filters))[:, 16:-16, 16:-16]
    assert error(gist.gist(grey), maps.reshape(32, 4, 64, 4, 64).mean(axis=(2, 4)).ravel()) < 0.02


@pytest.mark.parametrize(("scale", "eighths"), [(0, 0), (1, 4), (2, 2), (3, 7)])
def test_gist_finds_the_scale_and_direction_of_stripes(scale, eighths):
    along = X * np.cos(eighths * np.pi / 8) - Y * np.sin(eighths * np.pi / 8)
    stripes = np.uint8(128 + 60 * np.sin(2 * np.pi * 0.3 / 1.85**scale * along))
    assert gist.gist(stripes).reshape(32, 16).mean(axis=1).argmax() == 8 * scale + eighths


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_scattering_is_that_of_kymatio():
    frontend = pytest.importorskip("kymatio.scattering2d.frontend.numpy_frontend")
    theirs = frontend.ScatteringNumPy2D(3, (64, 64), L=4)(np.float32(GREYS[0][128:192, 64:128]))
    first, second = (each[16:24, 8:16] for each in scattering.coefficients(GREYS[0]))
    inner = np.s_[2:-2, 2:-2]
    assert error(first[inner], theirs[1:13].transpose(1, 2, 0)[inner]) < 0.03
    assert error(second[inner], theirs[13:].transpose(1, 2, 0)[inner]) < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_moment_invariants_survive_an_affine_change_but_tell_shapes_apart(seed):
    random = np.random.default_rng(seed)
    points = np.dstack([X[:16, :16], Y[:16, :16]]) - 7.5

    def blobs(centres, linear):
        offsets = (points @ linear)[:, :, None] - centres
        masses = np.exp(-np.square(offsets).sum(axis=-1) / 1.5) @ [1, 2, 3, 4]
        return moments.invariants(np.float32(masses).reshape(1, 256))[0] ** 3

    shape, other = random.uniform(-2.2, 2.2, (2, 4, 2))
    bend = np.linalg.qr(random.normal(size=(2, 2)))[0] @ [[1.1, 0.25], [0, 0.85]]
    plain = blobs(shape, np.eye(2))
    assert error(blobs(shape, bend), plain) < 0.02 < 0.1 < error(blobs(other, np.eye(2)), plain)


@pytest.mark.parametrize("radius", [3, 6, 12])
def test_surf_finds_a_blob_first(radius):
    disc = np.uint8(200 * np.exp(-((X - 100) ** 2 + (Y - 60) ** 2) / (2 * radius**2)))
    np.testing.assert_allclose(surf.surf(disc).positions[0] * 256, (100.5, 60.5), atol=1)


def test_surf_matches_a_turned_picture_only_if_not_upright():
    turn = cv2.getRotationMatrix2D((127.5, 127.5), 50, 1)
    turned = cv2.warpAffine(GREYS[0], turn, (256, 256))

    def matched(upright):
        before, after = surf.surf(GREYS[0], upright), surf.surf(turned, upright)
        found = after.positions[(before.vectors @ after.vectors.T).argmax(axis=1)] * 256
        expected = before.positions * 256 @ turn[:, :2].T + turn[:, 2]
        return np.sum(np.linalg.norm(found - expected, axis=1) < 4)

    assert matched(upright=True) < 15 < 40 < matched(upright=False)


def test_hmax_tolerates_a_small_shift():
    plain, shifted, other = (
        hmax.c1_patches(each).vectors for each in (GREYS[0], np.roll(GREYS[0], 1, 1), GREYS[1])
    )
    assert error(shifted, plain) < error(other, plain) / 4


def test_widths_are_those_of_the_manual():
    widths = {name: Descriptor(name)(PALACE).size for name in FIXED}
    assert widths == {"gist": 512, "lbp": 256, "lbp-uniform": 59, "lbp-hf": 38, "plbp": 1280}
    assert centrist.census_blocks(GREYS[0]).vectors.shape == (31, 254)


@pytest.mark.parametrize("name", PARTS)
def test_odd_pictures_give_numbers_and_wrong_ones_an_error(name):
    for grey in (NOISE * 0, NOISE * 0 + 255, np.uint8(X + Y == 0) * 255, np.uint8(X % 2 * 255)):
        before, result = grey.copy(), PARTS[name](grey)
        assert np.isfinite(getattr(result, "vectors", result)).all()
        np.testing.assert_array_equal(grey, before)
    for wrong in (NOISE[:100], np.float32(NOISE), PALACE):
        with pytest.raises(ValueError, match="256x256 grey bytes"):
            PARTS[name](wrong)


def test_a_descriptor_says_what_it_lacks():
    with pytest.raises(ValueError, match="needs a dictionary"):
        Descriptor("sift-llc")
    with pytest.raises(ValueError, match="choose from gist"):
        Descriptor("gits")


@pytest.mark.parametrize("name", PARTS)
def test_the_same_picture_gives_the_same_bits(name):
    """A last bit can flip a sparse code, and some library calls round by memory address."""
    results, ballast = set(), []
    for size in range(7, 12_000, 1000):
        ballast.append(np.empty(size, np.uint8))
        result = PARTS[name](NOISE.copy())
        results.add(getattr(result, "vectors", result).tobytes())
    assert len(results) == 1
