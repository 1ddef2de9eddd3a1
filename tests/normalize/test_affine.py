import cv2
import numpy as np
import pytest

import edgescene
from edgescene import Frame
from edgescene.normalize.published.affine import affine_matrices, affine_views
from tests.pictures import distorted, moments
from tests.support import FLOWER, PALACE, crop, gap, seen


@pytest.fixture(params=range(6))
def grey(request):
    random = np.random.default_rng(request.param)
    return distorted(crop(PALACE, random)[::2, ::2, 1], random)


def test_all_eight_meet_the_constraints(grey):
    for matrix in affine_matrices(Frame.from_rgb(grey)):
        m = moments(grey, matrix)
        found = [m(1, 0), m(0, 1), m(2, 0), m(0, 2), m(1, 1)]
        np.testing.assert_allclose(found, [0, 0, 1, 1, 0], atol=2e-4)


def test_no_other_turn_has_a_larger_2_2_moment(grey):
    first = affine_matrices(Frame.from_rgb(grey))[0]
    best = moments(grey, first)(2, 2)
    for angle in (-0.01, 0.01, 0.4, 0.8, 1.2):
        turn = [[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]]
        assert moments(grey, turn @ first)(2, 2) < best


def test_the_closed_form_of_the_thesis_is_among_the_solutions(grey):
    raw = moments(grey, np.eye(3))
    m = moments(grey, np.array([[1, 0, -raw(1, 0)], [0, 1, -raw(0, 1)], [0, 0, 1]]))
    n20, n11, n02 = m(2, 0), m(1, 1), m(0, 2)
    n40, n31, n22, n13, n04 = (m(4 - q, q) for q in range(5))
    d = np.sqrt(n20 * n02 - n11**2)
    a = (  # equation 4.16
        16 * n20 * n31 * n11**3 + 8 * n02 * n20 * n40 * n11**2 + 6 * n02 * n22 * n20**3
        + 4 * n11 * n13 * n20**3 - 12 * n22 * n11**2 * n20**2 - 12 * n02 * n11 * n31 * n20**2
        - 8 * n40 * n11**4 - n04 * n20**4 - n40 * n02**2 * n20**2
    )  # fmt: skip
    b = 4 * d * (  # equation 4.17
        3 * n20 * n31 * n11**2 + n11 * n40 * d**2 + n13 * n20**3
        - 3 * n11 * n22 * n20**2 - n20 * n31 * d**2 - n40 * n11**3
    )  # fmt: skip
    sin, cos = np.sin(np.arctan2(b, a) / 4), np.cos(np.arctan2(b, a) / 4)
    expected = np.array([[d * cos - n11 * sin, n20 * sin], [-n11 * cos - d * sin, n20 * cos]])
    expected /= d * np.sqrt(n20)  # equation 4.19
    found = affine_matrices(Frame.from_rgb(grey))[:, :2, :2]
    assert np.abs(found - expected).max(axis=(1, 2)).min() < 1e-3 * np.abs(expected).max()


def test_the_order_is_that_of_section_4_2_6(grey):
    matrices = affine_matrices(Frame.from_rgb(grey))
    keys = [(round(m(2, 1), 9), m(1, 2)) for m in (moments(grey, each) for each in matrices)]
    assert keys[0] == max(keys)
    turn, mirror = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]), np.diag([-1, 1, 1])
    np.testing.assert_allclose(matrices[1:4], turn @ matrices[:3])
    np.testing.assert_allclose(matrices[4:], mirror @ matrices[:4])


@pytest.mark.parametrize("seed", range(8))
def test_a_distorted_picture_gives_the_same_views_in_the_same_order(seed):
    straight = Frame.from_rgb(PALACE)
    bent = Frame.from_rgb(distorted(PALACE, np.random.default_rng(seed)))
    for first, second in zip(affine_views(straight), affine_views(bent), strict=True):
        assert gap(seen(straight, first), seen(bent, second)) < 4


def test_every_pixel_format_gives_the_same_matrices():
    canvas = np.pad(FLOWER[:300, :500], [(20, 80), (100, 40), (0, 0)])
    expected = affine_matrices(Frame.from_rgb(canvas))
    for frame in (
        Frame.from_bgr(canvas[..., ::-1]),
        Frame.from_rgb(np.dstack([canvas, np.full(canvas.shape[:2], 255, np.uint8)])),
        Frame.from_yuv420(cv2.cvtColor(canvas, cv2.COLOR_RGB2YUV_I420)),
    ):
        np.testing.assert_allclose(affine_matrices(frame), expected, rtol=0.02, atol=1e-4)


@pytest.mark.parametrize(
    "lit",
    [np.s_[:0], np.s_[:], np.s_[5, 7], np.s_[-1, -1], np.s_[9], np.s_[:, 3], np.diag_indices(30)],
    ids=["black", "even", "pixel", "corner", "row", "column", "diagonal"],
)
def test_degenerate_pictures_have_a_finite_solution(lit):
    picture = np.zeros((30, 4000), np.uint8)
    picture[lit] = 255
    assert np.isfinite(affine_views(Frame.from_rgb(picture))).all()


def test_an_evenly_lit_rectangle_fills_the_view():
    canvas = np.pad(np.full((90, 200), 100, np.uint8), 50)
    frame = Frame.from_rgb(canvas)
    corners = affine_views(frame)[0] @ [[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]]
    assert {tuple(each) for each in corners[:2].T.round(6)} == {
        (50, 50), (250, 50), (50, 140), (250, 140)
    }  # fmt: skip


def test_a_model_gives_distorted_copies_one_answer():
    model, random = edgescene.load(normalize="affine"), np.random.default_rng(0)
    straight = model.classify(FLOWER)
    for _ in range(3):
        bent = model.classify(distorted(FLOWER, random))
        assert np.abs(bent.probabilities - straight.probabilities).max() < 0.1
