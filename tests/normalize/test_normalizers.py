"""What holds for every method, and the constraints of the published ones."""

import cv2
import numpy as np
import pytest

from benchmarks.normalization_metrics import agreement, best_match, in_grey, separability
from edgescene import Frame
from edgescene.core.homography import (
    SYMMETRIES,
    crop_view,
    full_frame_view,
    homography_from_corners,
    rolled,
    transform_points,
)
from edgescene.evaluate import distortions
from edgescene.normalize.methods import NORMALIZERS
from edgescene.normalize.published.affine import affine_matrices, third_order
from edgescene.normalize.published.moments import REACH, Moments
from edgescene.normalize.published.projective import projective_views
from edgescene.normalize.resample import resample_each
from tests.pictures import distorted, moments
from tests.support import FLOWER, PALACE, crop, seen

AFFINE = ["affine", "affine-icip", "xsr-reiss", "xys-rothe", "xys-zhang", "xys-dong", "rsr-pei"]


def views(method, pixels):
    return NORMALIZERS[method](Frame.from_rgb(pixels)).views


def normalized_moments(method, grey):
    window = crop_view(-REACH, -REACH, REACH, REACH)
    return [moments(grey, window @ np.linalg.inv(view)) for view in views(method, grey)]


def similarity(first, first_views, second, second_views):
    """The worst Ns of any view of the first with its best match among the second's."""
    others = in_grey(Frame.from_rgb(second), second_views)
    own = in_grey(Frame.from_rgb(first), first_views)
    return min(agreement(each, best_match(each, others)).ns for each in own)


@pytest.fixture(params=range(4))
def grey(request):
    random = np.random.default_rng(request.param)
    return distorted(crop((PALACE, FLOWER)[request.param % 2], random)[::2, ::2, 1], random)


@pytest.mark.parametrize("method", ["xsr-reiss", "rsr-pei"])
def test_reiss_and_pei_whiten_and_cancel_the_third_moments(method, grey):
    for m in normalized_moments(method, grey):
        found = [m(1, 0), m(0, 1), m(2, 0), m(0, 2), m(1, 1), m(3, 0) + m(1, 2)]
        np.testing.assert_allclose(found, [0, 0, 1, 1, 0, 0], atol=1e-3)
        assert method != "rsr-pei" or m(0, 3) + m(2, 1) > 0


@pytest.mark.parametrize("method", ["xys-rothe", "xys-dong"])
def test_rothe_and_dong_remove_skew_and_covariance(method, grey):
    for m in normalized_moments(method, grey):
        np.testing.assert_allclose([m(3, 0), m(1, 1), m(2, 0), m(0, 2)], [0, 0, 1, 1], atol=1e-3)
        assert method != "xys-dong" or min(m(5, 0), m(0, 5)) > -0.02


def test_zhang_removes_both_skews_where_that_can_be_done():
    triangle = cv2.fillPoly(
        np.zeros((200, 300), np.uint8), [np.int32([[20, 30], [280, 90], [90, 190]])], 200
    )
    found = normalized_moments("xys-zhang", triangle)
    assert len(found) == 6
    for m in found:
        np.testing.assert_allclose([m(3, 0), m(0, 3), m(2, 1) - m(1, 2)], 0, atol=1e-3)
        assert m(2, 1) > 0


def test_the_icip_matrix_meets_its_equation_9(grey):
    measured = Moments.of_frame(Frame.from_rgb(grey))
    m = moments(grey, measured.centring(third_order(measured)[None])[0])
    found = [m(1, 0), m(0, 1), m(2, 0), m(0, 2), m(1, 1), m(3, 0) + m(1, 2)]
    np.testing.assert_allclose(found, [0, 0, 1, 1, 0, 0], atol=1e-3)
    assert min(m(2, 1), m(1, 2)) >= 0
    best = moments(grey, affine_matrices(Frame.from_rgb(grey))[0])(2, 2)
    assert [m(2, 2) for m in normalized_moments("affine-icip", grey)] == pytest.approx([best] * 4)


@pytest.mark.parametrize("method", AFFINE)
@pytest.mark.parametrize("seed", range(3))
def test_an_affine_distortion_gives_the_same_set_of_views(method, seed):
    bent = distorted(PALACE, np.random.default_rng(seed))
    assert similarity(PALACE, views(method, PALACE), bent, views(method, bent)) > 0.93


@pytest.mark.parametrize("seed", range(6))
def test_a_projective_distortion_gives_the_same_eight_views(seed):
    picture = (PALACE, FLOWER)[seed % 2]
    bent = distortions.projective(picture, np.random.default_rng(seed)).pixels
    found = views("projective", bent)
    assert len(found) == 8
    assert similarity(picture, views("projective", picture), bent, found) > 0.88


def test_the_search_of_the_thesis_improves_on_its_first_stage():
    def score(iterations):
        def eight(pixels):
            return projective_views(Frame.from_rgb(pixels), True, iterations)

        bents = [
            distortions.projective(PALACE, np.random.default_rng(seed))[0] for seed in range(5)
        ]
        return np.mean([similarity(PALACE, eight(PALACE)[:1], each, eight(each)) for each in bents])

    assert score(3) > score(0) + 0.03


def test_tilt_straightens_a_chessboard():
    board = np.uint8(np.indices((8, 8)).sum(axis=0) % 2 * 200 + 50).repeat(30, 0).repeat(30, 1)
    true = homography_from_corners([(60, 20), (280, 60), (250, 270), (20, 250)])
    bent = cv2.warpPerspective(board, true @ np.diag([1 / 240, 1 / 240, 1]), (300, 300))
    corners = transform_points(
        np.linalg.solve(true, views("tilt", bent)[0]), [(0, 0), (1, 0), (1, 1), (0, 1)]
    )
    assert np.abs(corners - np.roll(corners, 1, axis=0)).min(axis=1).max() < 0.03


@pytest.mark.parametrize("method", NORMALIZERS)
@pytest.mark.parametrize(
    "lit",
    [
        np.s_[:0],
        np.s_[:],
        np.s_[5, 7],
        np.s_[9],
        np.s_[:, 3],
        np.diag_indices(60),
        np.s_[20:40, 30:50],
    ],
    ids=["black", "even", "pixel", "row", "column", "diagonal", "square"],
)
def test_degenerate_pictures_have_finite_views(method, lit):
    picture = np.zeros((60, 80), np.uint8)
    picture[lit] = 255
    for pixels in (picture, picture[5:6, 7:8]) if picture.sum() == 255 else (picture,):
        found = views(method, pixels)
        assert np.isfinite(found).all()
        assert (np.linalg.det(found) != 0).all()


def test_turned_views_are_copied_exactly():
    frame = Frame.from_rgb(PALACE)
    eight = full_frame_view(frame) @ rolled(0.4) @ SYMMETRIES
    copied = resample_each(frame, eight, np.empty((3, 64, 64), np.float32))
    for view, picture in zip(eight, copied, strict=True):
        assert np.abs(picture.transpose(1, 2, 0) - seen(frame, view, 64)).mean() < 0.5


def test_the_measures_of_the_papers():
    flat = np.full((4, 4), 100, np.float32)
    other = flat + np.float32([0, 0, 0, 51])
    assert agreement(flat, other) == pytest.approx((20, 1 - 51 / 400, 0.75))
    pictures = np.random.default_rng(0).normal(size=(20, 8, 8)).repeat(2, axis=0)
    assert separability(pictures, np.arange(40) // 2) == 1
    assert separability(pictures, np.arange(40) % 2) == 0
