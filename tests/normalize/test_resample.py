import cv2
import numpy as np
import pytest

from edgescene import Frame
from edgescene.core.frame import about_centre
from edgescene.core.homography import MIRROR, full_frame_view, levelled, rolled
from edgescene.normalize.resample import resample
from tests.support import PALACE, gap, seen, shrunk

QUARTER_TURN = about_centre(np.array([[0.0, -1], [1, 0]]))


@pytest.mark.parametrize("seed", range(30))
def test_shrinking_matches_opencv_area_resize(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(1, 200))
    height, width = random.integers(size, size * 6 + 1, 2)
    noise = random.integers(0, 256, (height, width, 3), np.uint8)
    difference = seen(Frame.from_rgb(noise), size=size) - shrunk(noise, size).reshape(size, size, 3)
    assert np.abs(difference).max() < 1.5


def test_a_camera_frame_is_within_the_stated_tolerance():
    frame = cv2.resize(PALACE, (640, 480))
    opencv = cv2.resize(frame, (160, 160), interpolation=cv2.INTER_AREA)
    assert np.abs(seen(Frame.from_rgb(frame)) - opencv).max() <= 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 2), (40, 100)])
def test_enlarging_interpolates_linearly(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    expected = cv2.resize(pixels.astype(np.float32), (160, 160), interpolation=cv2.INTER_LINEAR)
    assert np.abs(seen(Frame.from_rgb(pixels)) - expected).max() < 1


@pytest.mark.parametrize("view", [np.eye(3), rolled(0.3)], ids=["resized", "warped"])
class TestEveryPath:
    def test_packed_formats_agree(self, view):
        padding = np.full((*PALACE.shape[:2], 1), 77, np.uint8)
        frames = [
            Frame.from_rgb(np.dstack([PALACE, padding])),
            Frame.from_bgr(PALACE[..., ::-1]),
            Frame.from_bgr(np.dstack([PALACE[..., ::-1], padding])),
            Frame.from_rgb(np.pad(PALACE, [(0, 0), (3, 9), (0, 0)])[:, 3:-9]),
            Frame.from_rgb(np.asfortranarray(PALACE)),
            Frame.from_rgb(PALACE[::-1].copy()[::-1]),
        ]
        view = full_frame_view(frames[0]) @ view
        for frame in frames:
            np.testing.assert_array_equal(seen(frame, view), seen(Frame.from_rgb(PALACE), view))

    def test_yuv420_with_padded_rows_gives_the_same_colours(self, view):
        padded = cv2.cvtColor(
            np.pad(PALACE[:, :600], [(0, 0), (0, 40), (0, 0)]), cv2.COLOR_RGB2YUV_I420
        )
        frame = Frame.from_yuv420(padded, 600)
        view = full_frame_view(frame) @ view
        assert gap(seen(frame, view), seen(Frame.from_rgb(PALACE[:, :600]), view)) < 2

    def test_fine_stripes_become_grey(self, view):
        stripes = np.tile(np.uint8([0, 255]), (1500, 1000))
        frame = Frame.from_rgb(stripes)
        assert np.abs(seen(frame, full_frame_view(frame) @ view) - 127.5).max() < 16


def test_turns_and_mirrors_are_exact():
    frame = Frame.from_rgb(PALACE)
    for turns in range(4):
        view = full_frame_view(frame) @ np.linalg.matrix_power(QUARTER_TURN, turns)
        expected = np.rot90(seen(frame), turns)
        np.testing.assert_allclose(seen(frame, view), expected, atol=0.05)
        np.testing.assert_allclose(seen(frame, view @ MIRROR), expected[:, ::-1], atol=0.05)


def test_nothing_is_cropped_from_a_wide_picture():
    wide = np.zeros((360, 640, 3), np.uint8)
    wide[:, :4, 0] = wide[:, -4:, 2] = 255
    picture = seen(Frame.from_rgb(wide))
    assert picture[:, 0, 0].min() > 254
    assert picture[:, -1, 2].min() > 254


@pytest.mark.parametrize("seed", range(10))
def test_warps_match_a_supersampled_opencv_warp(seed):
    random = np.random.default_rng(seed)
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]])
    reach = (640, 426) if seed % 2 else (120, 100)
    targets = np.roll(corners + random.uniform(-0.2, 0.2, (4, 2)), seed, axis=0) * reach
    view = cv2.getPerspectiveTransform(corners, np.float32(targets))
    centres = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
    matrix = centres @ view @ np.diag([1 / 1280, 1 / 1280, 1]) @ np.linalg.inv(centres)
    # Shrinking treats pixels as squares; enlarging interpolates between them.
    flags = (cv2.INTER_NEAREST if seed % 2 else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    expected = shrunk(cv2.warpPerspective(PALACE, matrix, (1280, 1280), flags=flags))
    assert gap(seen(Frame.from_rgb(PALACE), view), expected) < (3 if seed % 2 else 1.5)


@pytest.mark.parametrize("full_range", [False, True])
def test_outside_a_yuv_frame_is_black(full_range):
    frame = Frame.from_yuv420(np.full((30, 20), 200, np.uint8), full_range=full_range)
    beside = np.array([[20.0, 0, 100], [0, 20, 0], [0, 0, 1]])
    assert seen(frame, beside).max() < 0.01


def test_any_matrix_gives_valid_pixels():
    random = np.random.default_rng(0)
    frame = Frame.from_rgb(PALACE[:50, :70])
    values = [0, 0, 0, 1, 1, -1, 50, 70, 1e-30, 1e6, 1e30, np.inf, np.nan]
    for _ in range(2000):
        picture = seen(frame, random.choice(values, (3, 3)), size=5)
        assert 0 <= picture.min() <= picture.max() <= 255.01


@pytest.mark.parametrize(
    "pixels",
    [np.zeros((4, 4, 3)), np.zeros((0, 4, 3), np.uint8), np.zeros((3, 8, 8), np.uint8)],
    ids=["float", "empty", "channels first"],
)
def test_arrays_that_are_not_pictures_are_refused(pixels):
    with pytest.raises(ValueError, match="pixels must"):
        Frame.from_rgb(pixels)


def test_a_buffer_of_the_wrong_shape_is_refused():
    with pytest.raises(ValueError, match="shape"):
        resample(Frame.from_rgb(PALACE), np.eye(3), np.empty((2, 8, 8), np.float32))


@pytest.mark.parametrize("view", [np.eye(3), QUARTER_TURN, rolled(0.3)])
def test_the_result_need_not_be_square(view):
    frame = Frame.from_rgb(PALACE)
    oblong = resample(frame, full_frame_view(frame) @ view, np.empty((3, 20, 60), np.float32))
    expected = cv2.resize(
        seen(frame, full_frame_view(frame) @ view, 180), (60, 20), interpolation=cv2.INTER_AREA
    )
    assert gap(oblong.transpose(1, 2, 0), expected) < 1


def test_a_huge_picture_is_warped_as_a_small_one_is():
    huge = Frame.from_rgb(cv2.resize(PALACE, (4000, 3000)))
    small = Frame.from_rgb(cv2.resize(huge.planes[0], (1000, 750), interpolation=cv2.INTER_AREA))
    turn = levelled(0.3, 4 / 3)
    assert gap(*(seen(each, full_frame_view(each) @ turn) for each in (huge, small))) < 2


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("turns", range(4))
def test_a_grid_of_a_huge_picture_stands_in_for_all_of_it(channels, turns):
    huge = cv2.resize(PALACE, (3100, 2500))
    huge = np.dstack([huge, huge])[..., :channels].copy()
    frame = Frame.from_rgb(huge if channels > 1 else huge[..., 0])
    picture = seen(frame, full_frame_view(frame) @ np.linalg.matrix_power(QUARTER_TURN, turns))
    expected = np.atleast_3d(shrunk(huge))[..., :3]
    assert min(gap(picture, np.rot90(expected, way * turns)) for way in (1, -1)) < 1
