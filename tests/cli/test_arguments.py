"""No option or setting is ignored in silence, and a wrong argument raises what the manual says."""

import errno
import json
import logging
import os
import pickle

import av
import numpy as np
import pytest
import yaml
from PIL import Image
from typer.main import get_command
from typer.testing import CliRunner

from edgescene import CameraError, Frame, Mount, SettingsError
from edgescene.cli import app
from edgescene.cli.settings import Settings
from edgescene.sources import live
from edgescene.sources.images.encode import encode_jpeg
from edgescene.sources.live import picamera, webcam
from edgescene.util.config import read_toml
from tests.cameras import LENSES, MATRIX, calibration, certificate, web_camera
from tests.support import PALACE, edgescene, only_message, pan, write_video


def refusal(*arguments):
    result = CliRunner().invoke(app.app, list(map(str, arguments)))
    assert result.exit_code == 2, result.output
    return result.output


def test_no_command_takes_a_single_valued_option_twice_or_empty():
    tried = set()
    for name, command in get_command(app.app).commands.items():
        for option in command.params:
            if option.param_type_name == "option" and not (option.multiple or option.is_flag):
                tried.add(flag := option.opts[0])
                assert f"{flag} is given 2 times" in refusal(name, flag, "a", f"{flag}=b")
                assert f"{flag} is empty" in refusal(name, flag, "")
    assert {"--source", "--model", "--preview-token"} <= tried
    assert "--every-frame or --changes" in refusal("run", "--every-frame", "--changes")


@pytest.mark.parametrize(
    "arguments",
    [
        "run --sample --video-fps 5",
        "run --source 0 --video-fps 5",
        "run --source rtsp://127.0.0.1:1 --track 2",
        "run --source rtsp://127.0.0.1:1 --source-ca a.pem",
        "run --sample --mqtt-ca a.pem",
        "run --sample --name Porch",
        "run --sample --snapshot-limit 200",
        "run --sample --no-preview --preview-token 12345678",
        "record hall --sample --video-fps 5",
        "doctor --source-ca a.pem",
    ],
)
def test_an_option_that_could_do_nothing_is_refused(arguments):
    assert f"{arguments.split()[-2]} has no effect without" in refusal(*arguments.split())


def test_info_takes_one_model():
    assert "give the model once" in refusal("info", "a", "--model", "b")


def test_a_settings_file_starts_the_preview_and_is_told_what_does_nothing(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text('sample = true\nname = "Porch"\npreview-token = "12345678"\n')
    assert read_toml(str(file), Settings).has_preview
    file.write_text(file.read_text() + 'preview-address = "0"\n')
    result = edgescene("run", "--settings", file, "--duration", 0.1)
    assert result.returncode == 0
    assert "the setting name has no effect without --mqtt" in result.stderr
    assert "/?token=..." in result.stderr
    file.write_text('sample = true\nduration = 0.1\npreview-token = ""\n')
    assert "8 characters" in only_message(edgescene("run", "--settings", file), 2)


def test_video_fps_sets_the_pace_of_a_raw_file_and_is_named_if_unused(tmp_path, caplog):
    raw = pan(tmp_path / "raw.h264", PALACE, 1)
    arguments = ["record", "hall", "--source", raw, "--data", tmp_path, "--video-fps", 100]
    assert CliRunner().invoke(app.app, list(map(str, arguments))).exit_code == 0
    assert not caplog.messages
    timed = write_video(tmp_path / "timed.mp4", [(PALACE[:64, :64], 0.1, 10)])
    assert len(list(live.source(timed, live.Pace(), 5))) == 1
    assert "--video-fps is not used" in caplog.text


def test_record_takes_a_cameras_certificate_and_a_files_second_track(tmp_path):
    def recorded(label, *source):
        arguments = ["record", label, "--data", tmp_path, "--count", 1, "--source", *source]
        assert CliRunner().invoke(app.app, list(map(str, arguments))).exit_code == 0
        (path,) = (tmp_path / label).glob("*/*.jpg")
        with Image.open(path) as picture:
            return picture.size

    own = certificate(tmp_path, "own", "camera")
    with web_camera(lambda each: each.reply(encode_jpeg(PALACE[:60, :80])), own) as url:
        assert recorded("door", url, "--source-ca", own) == (80, 60)
    with av.open(tmp_path / "dashcam.mkv", "w") as container:
        tracks = [container.add_stream("mjpeg", 5, width=side, height=64) for side in (64, 96)]
        for track in tracks:
            track.codec_context.pix_fmt = "yuvj420p"
        for track in tracks:
            container.mux(
                [*track.encode(av.VideoFrame.from_ndarray(PALACE, "rgb24")), *track.encode()]
            )
    assert recorded("rear", tmp_path / "dashcam.mkv", "--track", 2) == (96, 64)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OSError(errno.EACCES, "Permission denied", "/a/b"), "/a/b: Permission denied"),
        (OSError(errno.EMFILE, "Too many open files"), "an error: Too many open files"),
        (OSError("libGL is missing"), "an error: libGL is missing"),
        (OSError(errno.ENOSPC, "No space"), "cannot write the results: No space"),
    ],
)
def test_a_stray_system_error_is_not_blamed_on_the_results(error, message):
    assert message in app.describe(error)


def test_opening_a_camera_changes_nothing_in_the_host_program(clip):
    before = dict(os.environ)
    with pytest.raises(CameraError):
        next(picamera.picamera_feed(picamera.CameraModule(), 5))
    next(webcam.webcam_feed(clip))
    assert (dict(os.environ), logging.getLogger("picamera2").disabled) == (before, False)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: Frame.from_bgr(None), TypeError, "OpenCV"),
        (lambda: Frame.from_rgb([[1]]), TypeError, "array, not list"),
        (lambda: Frame.from_yuv420(b"abc"), TypeError, "array, not bytes"),
        (lambda: Frame.from_yuv420(PALACE[..., 0], 999), ValueError, "width"),
        (lambda: Frame.from_yuv420(PALACE[..., 0], standard="709"), ValueError, "bt709"),
        (lambda: Mount(rotate="90"), TypeError, "degrees"),
        (lambda: Mount(region="0,0,1,0,1,1,0,1"), ValueError, "eight numbers"),
        (lambda: Mount(region=np.zeros((2, 4))), ValueError, "eight numbers"),
        (lambda: Mount(lens=3), TypeError, "PathLike"),
        (lambda: live.Pace("5"), TypeError, "numbers"),
        (lambda: live.sample(5), TypeError, "Pace"),
        (lambda: live.source(None, live.Pace()), TypeError, "a URL, a path"),
        (lambda: live.source("a.mp4", live.Pace(), ca="a.pem"), ValueError, "without TLS"),
    ],
)
def test_a_wrong_argument(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_a_mount_takes_arrays_and_either_kind_of_path(tmp_path):
    corners, lens = np.float32([[0, 0], [1, 0], [1, 0.5], [0, 0.5]]), tmp_path / "lens.yml"
    plain = Mount(90, region=(0, 0, 1, 0, 1, 0.5, 0, 0.5), lens=calibration(lens, False))
    for region in (corners, corners.ravel(), corners[:, None], corners.tolist()):
        mount = pickle.loads(pickle.dumps(Mount(np.int64(90), region=region, lens=str(lens))))
        assert {mount} == {plain}
        assert mount.apply(Frame.from_bgr(PALACE[..., 0])).is_reshaped


SIZE = {"image_width": 640, "image_height": 426}
NESTED = SIZE | {"camera_matrix": MATRIX.tolist(), "dist_coeff": [LENSES[False].tolist()]}
INTERACTIVE = """<?xml version="1.0"?>
<opencv_storage>
<calibrationDate>"Mon Jan  4 10:00:00 2027"</calibrationDate>
<cameraResolution>
  640 426</cameraResolution>
<cameraMatrix type_id="opencv-matrix"><rows>3</rows><cols>3</cols><dt>d</dt>
  <data>420. 0. 322. 0. 415. 210. 0. 0. 1.</data></cameraMatrix>
<dist_coeffs type_id="opencv-matrix"><rows>1</rows><cols>5</cols><dt>d</dt>
  <data>-0.28 0.09 0.002 -0.001 -0.01</data></dist_coeffs>
</opencv_storage>
"""


@pytest.mark.parametrize(
    "text",
    [
        yaml.dump(NESTED),
        yaml.dump(NESTED, default_flow_style=None, explicit_start=True, explicit_end=True),
        "# the door\n---\n" + yaml.dump(NESTED).replace("0.002", "2e-3").replace("\n", "\r\n"),
        yaml.dump(NESTED, version=(1, 1)),
        json.dumps(NESTED | {"fisheye_model": False, "note": None}, indent="\t"),
        INTERACTIVE,
    ],
    ids=["nested", "markers", "comment", "version", "json", "interactive"],
)
def test_a_lens_file_as_programs_write_it(tmp_path, text):
    (tmp_path / "lens").write_text(text)
    expected = Mount(lens=calibration(tmp_path / "clean.yml", False))
    assert Mount(lens=tmp_path / "lens").identity() == expected.identity()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"camera_matrix": MATRIX.T.tolist()}, "row by row"),
        ({"dist_coeff": [-0.28, "0,09", 0, 0, 0, 0]}, "dist_coeff holds more than numbers"),
    ],
)
def test_a_lens_file_that_would_be_misread_is_refused(tmp_path, change, cause):
    (tmp_path / "lens.yml").write_text(yaml.dump(NESTED | change))
    with pytest.raises(SettingsError, match=cause):
        Mount(lens=tmp_path / "lens.yml")


@pytest.mark.parametrize("command", [[], ["classify"], ["run"]])
def test_the_help_shows_no_value_for_a_flag(command):
    shown = CliRunner().invoke(app.app, [*command, "--help"]).output
    assert "--help" in shown and "bool" not in shown.lower()


@pytest.mark.parametrize("command", ["export", "evaluate"])
def test_data_in_the_place_of_a_recipe_is_sent_to_its_option(command, tmp_path):
    for data in (tmp_path, tmp_path / "tour.csv"):
        assert "write --data before it" in refusal(command, data)
