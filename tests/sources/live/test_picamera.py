"""Against real picamera2 and libcamera, with libcamera's virtual camera playing our pictures."""

import json
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.support import FLOWER, PALACE, edgescene, only_message, records, run, shared

pytestmark = pytest.mark.system
JSONL = ("--format", "jsonl")


@pytest.fixture(scope="module")
def camera(clean_copy, tmp_path_factory):
    """Makes the command line of a Python whose camera shows the given pictures."""
    tool, packages = shared("pi/virtual-camera"), tmp_path_factory.mktemp("packages")
    run(tool, "--no-camera", "pip", "install", "--quiet", "--target", packages, clean_copy)

    def showing(*pictures):
        folder = tmp_path_factory.mktemp("frames")
        for number, picture in enumerate(pictures):
            Image.fromarray(picture).save(folder / f"{number:03}.jpg", quality=98)
        python = ["env", f"PYTHONPATH={packages}", "python", "-P"]
        return [tool, folder if pictures else "--no-camera", *python]

    return showing


def test_colours_arrive_as_they_are(camera):
    bars = np.uint8([[230, 20, 20], [20, 230, 20], [20, 20, 230], [15, 15, 15], [240, 240, 240]])
    code = """
import time, numpy as np
from edgescene.normalize.resample import resample
from edgescene.core.homography import full_frame_view
from edgescene.sources import live
*_, frame = live.camera(live.Pace(5, duration=1))
picture = resample(frame, full_frame_view(frame), np.empty((3, 160, 160), np.float32))
print([time.monotonic() - frame.time, picture[:, 80, 16::32].T.tolist()])
"""
    result = edgescene("-c", code, command=camera(np.tile(bars.repeat(128, axis=0), (480, 1, 1))))
    age, colours = json.loads(result.stdout)
    np.testing.assert_allclose(colours, bars, atol=7)
    assert 0 < age < 10


def test_a_change_of_scene_is_an_event(camera, palace, flower):
    command = camera(*[PALACE] * 5, *[FLOWER] * 15)  # four seconds, then twelve
    result = edgescene(
        "-m", "edgescene", "run", "--camera", "--duration", 12, *JSONL, command=command
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert [event["label"] for event in records(result)] == [palace, flower]


def test_sigterm_releases_the_camera(camera):
    code = """
import atexit, picamera2
from edgescene.cli.main import main
atexit.register(lambda: print("open cameras:", len(picamera2.Picamera2._cm.cameras)))
atexit.register = id  # or picamera2's own handler would close the camera for us
main()
"""
    arguments = [*camera(PALACE), "-c", code, "run", "--camera", *JSONL]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        assert json.loads(process.stdout.readline())["status"] == "online"
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) == 0
        assert process.stdout.read() == "open cameras: 0\n"


def test_no_camera(camera):
    result = edgescene("-m", "edgescene", "run", "--camera", command=camera())
    assert "no camera module is connected" in only_message(result)


def test_a_busy_camera(camera):
    code = "import picamera2; held = picamera2.Picamera2(); import edgescene.__main__"
    result = edgescene("-c", code, "run", "--camera", command=camera(PALACE))
    assert result.returncode == 1
    assert "in use by another program" in result.stderr.splitlines()[-1]


def test_a_camera_that_stalls_is_opened_again(camera, palace):
    code = """
import picamera2
release, held = picamera2.CompletedRequest.release, []
def hold_four(request):
    import threading
    ours = threading.current_thread().name.endswith("(_drain)") and request.stream_map
    hold_four.calls += bool(ours)
    held.append(request) if ours and 10 < hold_four.calls <= 14 else release(request)
hold_four.calls = 0
picamera2.CompletedRequest.release = hold_four
import edgescene.__main__
"""
    result = edgescene(
        "-c", code, "run", "--camera", "--duration", 13, *JSONL, command=camera(PALACE)
    )
    assert [event["label"] for event in records(result)] == [palace, None, palace]
    assert result.returncode == 0


def test_doctor_finds_the_camera(camera):
    result = edgescene("-m", "edgescene", "doctor", command=camera(PALACE))
    assert "ok      camera    gives 640x480" in result.stdout


def test_frame_times_follow_the_rate(camera):
    code = """
import itertools
from edgescene.sources.live.picamera import CameraModule, picamera_feed
for fps in (10, 0.01, 1000):
    times = [frame.time for frame in itertools.islice(picamera_feed(CameraModule(), fps), 2, 9)]
    print((times[-1] - times[0]) / 6)
"""
    periods = list(map(float, edgescene("-c", code, command=camera(PALACE)).stdout.split()))
    assert periods == pytest.approx([0.1, 0.2, 1 / 30], abs=0.02)


def test_controls_reach_libcamera_in_the_types_that_it_takes(camera):
    # The virtual camera has no lens or exposure, so it is given a Camera Module 3's controls.
    code = """
import json, libcamera, picamera2
from edgescene.errors import SettingsError
from edgescene.sources.live.camera_controls import controls_for
camera = picamera2.Picamera2()
camera.configure(camera.create_video_configuration())
for name in "AfMode AfWindows AwbMode ColourGains LensPosition ScalerCrop AeEnable".split():
    info = camera.camera_ctrl_info["FaceDetectMode"][1]
    camera.camera_ctrl_info[name] = getattr(libcamera.controls, name), info
for wanted in json.loads(input()):
    try:
        controls = controls_for(camera, 5, wanted)
        camera.set_controls(controls)
        camera.start()  # which converts each value to its control's type
        camera.stop()
        print(*sorted(f"{name}={value}" for name, value in controls.items() if name[:5] != "Frame"))
    except SettingsError as error:
        print(error)
"""
    focus = "AfMode=AfModeEnum.Continuous"
    cases = {
        focus: {},
        "LensPosition=2": {"LensPosition": 2},
        f"{focus} AwbMode=AwbModeEnum.Daylight": {"AwbMode": "Daylight"},
        f"AeEnable=False {focus} ColourGains=[1.5, 2]": {
            "ColourGains": [1.5, 2],
            "AeEnable": False,
        },
        f"{focus} AfWindows=[[0, 0, 9, 9]]": {"AfWindows": [0, 0, 9, 9]},
        f"{focus} ScalerCrop=[0, 0, 9, 9]": {"ScalerCrop": [0, 0, 9, 9]},
        "this camera has no control 'AwbMod'; did you mean 'AwbMode'?": {"AwbMod": 1},
        "AfMode cannot be 'On'; choose from Manual, Auto, Continuous": {"AfMode": "On"},
        "ColourGains must be a list of 2, each a number, not 1": {"ColourGains": 1},
        "AeEnable must be true or false, not 'no'": {"AeEnable": "no"},
    }
    given = json.dumps(list(cases.values())).encode()
    result = edgescene("-c", code, command=camera(PALACE), input=given)
    assert result.stdout.splitlines() == list(cases)


def test_a_module_and_its_tuning_file_are_chosen(camera, tmp_path):
    (tmp_path / "vc4").mkdir()
    (tmp_path / "vc4/imx708_noir.json").write_text("{}")
    code = f"""
import os, pathlib, libcamera
from edgescene.errors import EdgesceneError
from edgescene.sources.live import picamera
picamera.TUNING_FILES, start = pathlib.Path({str(tmp_path)!r}), libcamera.CameraManager.singleton
def noting():
    print(os.environ.get("LIBCAMERA_RPI_TUNING_FILE"))
    return start()
libcamera.CameraManager.singleton = noting
for number, tuning in ((1, "imx708_noir.json"), (0, "imx708noir.json"), (0, "imx708_noir.json")):
    try:
        print(next(picamera.picamera_feed(picamera.CameraModule(number, tuning), 30)).width)
    except EdgesceneError as error:
        print(error)
"""
    tuning, absent, mistyped, width = edgescene(
        "-c", code, command=camera(PALACE)
    ).stdout.splitlines()
    assert (tuning, width) == (str(tmp_path / "vc4/imx708_noir.json"), "640")
    assert absent == "there is no camera module 1; choose from 0 (virtual)"
    assert mistyped.endswith("did you mean 'imx708_noir.json'?")
