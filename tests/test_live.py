import itertools
import threading
import time

import pytest

from edgescene import Frame
from edgescene.device.loop import watch
from edgescene.errors import CameraError
from edgescene.sources import camera, live, webcam
from edgescene.sources.newest import newest
from edgescene.sources.pace import Pace
from edgescene.sources.stream import without_secrets
from tests.support import FLOWER, PALACE, gap, seen, shrunk


def test_a_slow_reader_gets_the_newest_frame_and_never_one_twice():
    produced, closed = [], threading.Event()

    def numbered():
        try:
            for number in itertools.count():
                yield Frame.from_rgb(PALACE, number)
                produced.append(number)
                time.sleep(0.005)
        finally:
            closed.set()

    frames, taken = newest(numbered(), Pace(1000), "test"), []
    for pause in (0.1, 0.1, 0, 0, 0, 0.1, 0):
        latest = produced[-1] if produced else 0
        taken.append(next(frames).time)
        assert taken[-1] >= latest
        time.sleep(pause)
    frames.close()
    assert taken == sorted(set(taken))
    assert closed.is_set()


def test_a_stalled_source_goes_offline(model, palace):
    release = threading.Event()

    def stalling():
        yield Frame.from_rgb(PALACE, time.monotonic())
        release.wait()

    readings = watch(model, newest(stalling(), Pace(50), "test", silence=0.1))
    assert next(readings).label == palace
    offline = next(readings)
    assert (offline.label, offline.previous, offline.changed) == (None, palace, True)
    with pytest.raises(CameraError, match="no frame"):
        next(readings)
    release.set()


def test_events_are_the_lasting_changes(model, palace, flower):
    pictures = [PALACE] * 5 + [FLOWER] * 2 + [PALACE] * 5 + [FLOWER] * 8
    frames = (Frame.from_rgb(picture, index / 2) for index, picture in enumerate(pictures))
    events = [(each.previous, each.label) for each in watch(model, frames) if each.changed]
    assert events == [(None, palace), (palace, flower)]


def test_a_file_loses_no_sample_to_a_slow_reader(clip):
    times = []
    for frame in live.source(str(clip), Pace(10, duration=0.5)):
        times.append(frame.time)
        time.sleep(0.15)
    assert [round(each - times[0], 3) for each in times] == [0, 0.1, 0.2, 0.3, 0.4]


def test_opencv_frames_keep_their_colours(clip):
    # No test machine has a webcam, but OpenCV reads a file through the same calls.
    feed = webcam.webcam_feed(clip)
    assert gap(seen(next(feed)), shrunk(PALACE)) < 4
    with pytest.raises(CameraError, match="stopped"):
        list(feed)


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:secret@127.0.0.1:554/live",
        "rtsp://admin:se@c/r?e#t@127.0.0.1:554/live",
        "rtsp://127.0.0.1:554/live?user=admin&password=secret",
        "rtsp://admin:secret@127.0.0.1:554/live?token=secret",
    ],
)
def test_secrets_are_taken_out_of_urls(url):
    assert without_secrets(url) == "rtsp://127.0.0.1:554/live"


class TestChoiceOfWebcam:
    """On a copy of what Linux shows under /sys."""

    @pytest.fixture
    def board(self, tmp_path, monkeypatch):
        monkeypatch.setattr("sys.platform", "linux")
        monkeypatch.setattr(webcam, "VIDEO_DEVICES", tmp_path / "class")
        monkeypatch.setattr(camera, "BOARD_NAME", tmp_path / "model")
        monkeypatch.setattr(camera, "webcam_feed", lambda device: iter([str(device)]))
        (tmp_path / "class").mkdir()

        def build(name, **nodes):
            (tmp_path / "model").write_text(name)
            for node, (bus, index) in nodes.items():
                (tmp_path / bus / node).mkdir(parents=True)
                (tmp_path / bus / node / "index").write_text(f"{index}\n")
                (tmp_path / "class" / node).symlink_to(tmp_path / bus / node)

        return build

    def test_a_pi_takes_a_usb_camera_and_says_so(self, board, caplog):
        board("Raspberry Pi 5", video0=("csi", 0), video8=("usb1", 1), video10=("usb1", 0))
        assert next(camera.camera_feed()) == "/dev/video10"
        assert "using the USB camera /dev/video10" in caplog.text

    def test_a_pi_takes_none_of_its_own_video_devices(self, board):
        board("Raspberry Pi 4", video0=("csi", 0), video10=("codec", 0))
        with pytest.raises(CameraError, match=r"no camera found.*--system-site-packages"):
            next(camera.camera_feed())

    def test_another_computer_takes_its_first_webcam(self, board, caplog):
        board("Laptop", video10=("usb1", 0), video2=("pci", 0))
        assert next(camera.camera_feed()) == "/dev/video2"
        assert not caplog.text
