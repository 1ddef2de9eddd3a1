import cv2
import numpy as np
import pytest
from PIL import Image

import edgescene as library
from edgescene import Frame, Mount, SettingsError
from edgescene.core.homography import full_frame_view
from edgescene.normalize.methods import NORMALIZERS
from tests.cameras import LENSES, MATRIX, calibration
from tests.support import PALACE, edgescene, gap, only_message, records, seen


def mounted(pixels, **settings):
    return seen(Mount(**settings).apply(Frame.from_rgb(pixels)))


def undistorted(fisheye):
    maps = (cv2.fisheye if fisheye else cv2).initUndistortRectifyMap(
        MATRIX, LENSES[fisheye], np.eye(3), MATRIX, (640, 426), cv2.CV_32FC1
    )
    return cv2.remap(PALACE, *maps, cv2.INTER_LINEAR)


def test_turns_are_clockwise_and_follow_the_flip():
    for settings, expected in [
        ({"rotate": 90}, np.rot90(PALACE, -1)),
        ({"rotate": -90}, np.rot90(PALACE)),
        ({"rotate": 540}, PALACE[::-1, ::-1]),
        ({"flip": "horizontal"}, PALACE[:, ::-1]),
        ({"flip": "vertical", "rotate": 90}, np.rot90(PALACE[::-1], -1)),
    ]:
        assert gap(mounted(PALACE, **settings), mounted(expected)) < 0.1


def test_any_angle_leaves_no_blank_corner():
    turned = np.asarray(Image.fromarray(PALACE).rotate(-20, Image.Resampling.BILINEAR))
    share = 1 / (np.cos(np.radians(20)) + 640 / 426 * np.sin(np.radians(20)))
    rows, columns = round(213 * (1 - share)), round(320 * (1 - share))
    assert gap(mounted(PALACE, rotate=20), mounted(turned[rows:-rows, columns:-columns])) < 4
    assert mounted(np.full_like(PALACE, 200), rotate=20).min() > 190


def test_a_region_is_straightened():
    corners = np.float32([[0.1, 0.2], [0.8, 0.1], [0.9, 0.9], [0.2, 0.7]])
    square = np.float32([[0, 0], [480, 0], [480, 480], [0, 480]])
    matrix = cv2.getPerspectiveTransform(np.float32(corners * (640, 426) - 0.5), square - 0.5)
    expected = cv2.warpPerspective(PALACE, matrix, (480, 480))
    assert gap(mounted(PALACE, region=tuple(corners.ravel())), mounted(expected)) < 3


@pytest.mark.parametrize("fisheye", [False, True])
@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_a_lens_is_undone_as_opencv_undoes_it(tmp_path, fisheye, suffix):
    mount = Mount(lens=calibration(tmp_path / f"lens.{suffix}", fisheye))
    expected, stored = mounted(undistorted(fisheye)), full_frame_view(Frame.from_rgb(PALACE))
    assert gap(seen(mount.apply(Frame.from_rgb(PALACE)), stored), expected) < 2.5
    yuv = Frame.from_yuv420(cv2.cvtColor(cv2.resize(PALACE, (1280, 852)), cv2.COLOR_RGB2YUV_I420))
    assert gap(seen(mount.apply(yuv), full_frame_view(yuv)), expected) < 4
    assert seen(mount.apply(Frame.from_rgb(np.full_like(PALACE, 200)))).min() > 150


@pytest.mark.parametrize("fisheye", [False, True])
def test_a_regions_corners_are_those_in_the_bent_picture(tmp_path, fisheye):
    region = (0.1, 0.15, 0.85, 0.1, 0.9, 0.9, 0.2, 0.8)
    y, x = np.indices((426, 640)) + 0.5
    ramps = np.uint8(np.dstack([x / 640, y / 426, 0 * x]) * 255 + 0.5)
    picture = mounted(ramps, region=region, lens=calibration(tmp_path / "lens.yml", fisheye))
    found = picture[[0, 0, -1, -1], [0, -1, -1, 0], :2] / 255
    np.testing.assert_allclose(found.ravel(), region, atol=0.01)


def test_a_ros_file_is_read(tmp_path):
    (tmp_path / "ros.yaml").write_text(
        "image_width: 640\nimage_height: 426\ncamera_name: door\n"
        f"camera_matrix:\n  rows: 3\n  cols: 3\n  data: {MATRIX.ravel().tolist()}\n"
        "distortion_model: equidistant\n"
        f"distortion_coefficients:\n  rows: 1\n  cols: 4\n  data: {LENSES[True].tolist()}\n"
    )
    same = calibration(tmp_path / "lens.yml", True)
    assert Mount(lens=tmp_path / "ros.yaml").identity() == Mount(lens=same).identity()


def test_a_doubtful_lens_file_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="fisheye_model"):
        Mount(lens=calibration(tmp_path / "four.yml", True, flag=False))
    with pytest.raises(SettingsError, match="another shape"):
        mounted(PALACE[:, :426], lens=calibration(tmp_path / "lens.yml", False))
    for text, cause in [("{[", "OpenCV can read"), ("image_width: 3", "no camera_matrix")]:
        (tmp_path / "odd.yml").write_text(text)
        with pytest.raises(SettingsError, match=cause):
            Mount(lens=tmp_path / "odd.yml")


def test_a_normalizer_sees_only_the_region():
    beside = np.hstack([PALACE, np.full_like(PALACE, 255)])
    frame = Mount(region=(0, 0, 0.5, 0, 0.5, 1, 0, 1)).apply(Frame.from_rgb(beside))
    expected = NORMALIZERS["affine"](Frame.from_rgb(PALACE)).views
    np.testing.assert_allclose(NORMALIZERS["affine"](frame).views, expected, atol=4)


def test_the_options_reach_the_model(tmp_path):
    Image.fromarray(np.rot90(PALACE)).save(tmp_path / "sideways.png")
    options = ["--rotate", 90, "--normalize", "none", "--format", "jsonl"]
    (found,) = records(edgescene("classify", tmp_path / "sideways.png", *options))
    upright = library.load(normalize="none").classify(PALACE)
    assert found["top"][0]["confidence"] == pytest.approx(upright.top(1)[0].confidence, abs=0.02)
    assert abs(found["roll"]) < 10
    result = edgescene("classify", tmp_path, "--region", "0,0 640,0 640,480 0,480")
    assert "from 0 to 1" in only_message(result, 2)


@pytest.mark.parametrize(
    "region",
    [
        (0.5, 0.5, 0.2, 0.2),
        (0, 0, 1),
        (0, 0, 0, 1, 1, 1, 1, 0),
        (0, 0, 1, 0, 0, 1, 1, 1),
        (np.nan,) * 8,
    ],
)
def test_a_senseless_region_is_refused(region):
    with pytest.raises(ValueError, match="region"):
        Mount(region=region)
