import cv2
import numpy as np
import pytest
from PIL import Image

import edgescene
from edgescene import Frame
from edgescene.core.homography import (
    CORNERS,
    SYMMETRIES,
    crop_view,
    full_frame_view,
    homography_from_corners,
    transform_points,
)
from edgescene.evaluate import distortions
from edgescene.export.data import corruptions
from edgescene.normalize.methods import NORMALIZERS, Use
from edgescene.sources.video.reader import Video
from tests.pictures import TRUE, on_border
from tests.support import FLOWER, PALACE, gap, seen, shared, small


def miss(picture, true=TRUE, method="auto"):
    """How far the worst corner is out, as a share of the picture's side."""
    frame = picture if isinstance(picture, Frame) else Frame.from_rgb(picture)
    found = transform_points(np.linalg.solve(true, NORMALIZERS[method](frame).views[0]), CORNERS)
    return min(np.abs(found - transform_points(each, CORNERS)).max() for each in SYMMETRIES)


def is_left_alone(frame):
    found, use = NORMALIZERS["auto"](frame)
    return use is Use.LEVEL and (found[0] == full_frame_view(frame)).all()


@pytest.mark.parametrize("kind", ["affine", "projective", "noise"])
@pytest.mark.parametrize("seed", range(6))
def test_the_true_corners_are_found(kind, seed):
    bent = distortions.DISTORTIONS[kind](small(PALACE), np.random.default_rng(seed))
    assert miss(*bent) < (0.08 if kind == "noise" else 0.03)


@pytest.mark.parametrize("scale", [3, 4, 7])
def test_a_huge_picture_has_the_same_outline(scale):
    huge = cv2.resize(on_border(PALACE), None, fx=scale, fy=scale)
    assert miss(huge, np.diag([scale, scale, 1]) @ TRUE) < 0.01


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("fault", ["none", "jpeg", "noise"])
def test_any_plain_border_will_do(level, fault):
    picture = on_border(FLOWER // 2 + 20, level)
    if fault == "jpeg":
        picture = corruptions.jpeg(picture, 30)
    elif fault == "noise":
        picture = corruptions.dim(picture, 1, 8, np.random.default_rng(0))
    assert miss(picture) < 0.02


def test_dark_content_at_the_edge_is_part_of_the_picture():
    shadowed = PALACE.copy()
    shadowed[250:, :300] = shadowed[:60, 200:500] = 0
    assert miss(on_border(shadowed)) < 0.01


def test_corners_that_the_frame_cuts_off_are_restored():
    assert miss(on_border(PALACE)[:430, :580]) < 0.02
    turned = np.asarray(Image.fromarray(PALACE[:400, :400]).rotate(30))
    corners = (CORNERS - 0.5) @ [[0.866, -0.5], [0.5, 0.866]] * 400 + 200
    assert miss(turned, homography_from_corners(corners)) < 0.01


def test_yuv_frames_and_their_black_level():
    assert miss(Frame.from_yuv420(cv2.cvtColor(on_border(PALACE), cv2.COLOR_RGB2YUV_I420))) < 0.01


def test_an_outline_that_is_no_quadrilateral_falls_back_on_moments():
    oval = cv2.ellipse(np.zeros_like(PALACE), (300, 200), (200, 90), 25, 0, 360, (1, 1, 1), -1)
    frame = Frame.from_rgb(oval * np.maximum(PALACE, 30))
    found, use = NORMALIZERS["outline"](frame)
    lit = seen(frame, found[0]).max(axis=2) > 5
    assert use is Use.CHOOSE
    assert 0.85 < lit.mean() < 0.97
    assert lit[[0, 0, -1, -1], [0, -1, 0, -1]].sum() == 0


@pytest.mark.parametrize(("rows", "columns"), [(70, 0), (0, 110), (30, 40)])
@pytest.mark.parametrize("level", [0, 255])
def test_letterbox_bars_are_removed(rows, columns, level):
    boxed = np.pad(FLOWER, [(rows, rows), (columns, columns), (0, 0)], constant_values=level)
    found, use = NORMALIZERS["auto"](Frame.from_rgb(corruptions.jpeg(boxed, 80)))
    assert use is Use.LEVEL
    np.testing.assert_allclose(
        found[0], crop_view(columns, rows, columns + 640, rows + 426), atol=4
    )


def test_sky_snow_and_night_are_no_border():
    sky = PALACE.copy()
    sky[:250] = 255
    tower = cv2.fillPoly(
        np.zeros_like(PALACE), [np.int32([[280, 90], [380, 90], [440, 426], [220, 426]])], (1, 1, 1)
    )
    lamps = np.zeros_like(PALACE)
    for x, y in np.random.default_rng(0).integers(60, 360, (12, 2)).tolist():
        cv2.circle(lamps, (x, y), 9, (255, 230, 160), -1)
    for picture in (
        PALACE,
        FLOWER,
        sky,
        sky[::-1],
        np.where(tower, FLOWER, 230),
        cv2.blur(lamps, (9, 9)),
    ):
        assert is_left_alone(Frame.from_rgb(np.uint8(picture)))


@pytest.mark.parametrize("name", ["night_lights_portrait.mp4", "snow_tree_portrait.mp4"])
def test_real_night_and_snow_are_left_alone(name):
    with Video(shared(f"data/video/{name}")) as video:
        assert all(is_left_alone(frame) for frame in video.samples(4))


@pytest.mark.parametrize("quarters", range(4))
def test_the_upright_view_is_chosen(model, palace, quarters):
    frame = Frame.from_rgb(np.rot90(on_border(PALACE), quarters))
    (view,) = model.observer.extract(frame).views
    assert gap(seen(frame, view), seen(Frame.from_rgb(PALACE))) < 8
    assert model.classify(frame).label == palace


def test_none_does_nothing():
    frame = Frame.from_rgb(np.rot90(on_border(PALACE)))
    np.testing.assert_array_equal(
        edgescene.load(normalize="none").observer.extract(frame).views, [full_frame_view(frame)]
    )
