import dataclasses
import itertools
import threading
import time

import numpy as np
import pytest

import edgescene
from edgescene import Frame
from edgescene.device.loop import watch
from edgescene.errors import CameraError
from edgescene.export.data import corruptions
from edgescene.sources import live
from edgescene.sources.live import autodetect, webcam
from edgescene.sources.live.feed import Offline, without_secrets
from edgescene.sources.live.pace import Pace
from edgescene.sources.live.picamera import full_view_mode
from edgescene.sources.live.reconnect import Timeouts, with_reconnect
from tests.support import FLOWER, PALACE, gap, seen, shrunk, write_video

QUICK = Timeouts(silence=0.3, opening=1, first_pause=0.02, longest_pause=0.16)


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

    frames, taken = with_reconnect(numbered, Pace(1000), "test"), []
    for pause in (0.1, 0.1, 0, 0, 0, 0.1, 0):
        latest = produced[-1] if produced else 0
        taken.append(next(frames).time)
        assert taken[-1] >= latest
        time.sleep(pause)
    frames.close()
    assert taken == sorted(set(taken))
    assert closed.is_set()


def flaky(*openings):
    """Each opening is the number of frames that it gives, and then what it does: fail or hang."""
    plan, times = iter(openings), []

    def feed():
        times.append(time.monotonic())
        count, ending = next(plan)
        for _ in range(count):
            yield Frame.from_rgb(PALACE, time.monotonic())
            time.sleep(0.02)
        if isinstance(ending, threading.Event):
            ending.wait()
        if ending:
            raise CameraError("the cable is out")

    return feed, times


@pytest.fixture
def hang():
    yield (event := threading.Event())
    event.set()


def test_a_stall_goes_offline_in_time_and_recovers(model, palace, hang):
    feed, _ = flaky((10, hang), (0, "fail"), (3, None))
    readings = list(watch(model, with_reconnect(feed, Pace(50), "test", QUICK)))
    events = [each for each in readings if each.changed]
    assert [(each.previous, each.label) for each in events] == [
        (None, palace),
        (palace, None),
        (palace, palace),
    ]
    last_frame = readings[readings.index(events[1]) - 1]
    assert 0.3 <= (events[1].time - last_frame.time).total_seconds() < 1.5
    assert all(each.prediction is None for each in readings if each.status == "offline")


def test_a_feed_that_ends_while_its_user_is_busy_is_not_played_again():
    feed, _ = flaky((3, None))
    frames = with_reconnect(feed, Pace(50), "test", QUICK)
    next(frames)
    time.sleep(2 * QUICK.silence)
    assert list(frames) == []


def test_a_loss_is_noticed_between_slow_ticks_and_no_old_frame_follows_it(hang):
    feed, _ = flaky((5, hang))
    started, frames = time.monotonic(), with_reconnect(feed, Pace(0.1), "test", QUICK)
    assert [type(next(frames)) for _ in range(2)] == [Frame, Offline]
    frames.close()
    assert time.monotonic() - started < 2


def test_openings_back_off_and_only_the_first_may_be_fatal(caplog):
    feed, times = flaky((1, "fail"), *[(0, "fail")] * 5, (1, None))
    list(with_reconnect(feed, Pace(50), "test", QUICK))
    assert (np.diff(times) >= [0.02, 0.04, 0.08, 0.16, 0.16, 0.16]).all()
    assert [each.split(" (")[0] for each in caplog.messages] == ["the cable is out", "test is back"]
    with pytest.raises(CameraError, match="cable"):
        next(with_reconnect(flaky((0, "fail"))[0], Pace(50), "test", QUICK))


def test_reads_that_cannot_be_left_behind_end_the_run(hang):
    holding_the_device = (
        flaky((1, hang), *[(0, "fail")] * 99)[0],
        dataclasses.replace(QUICK, stuck=0.5),
    )
    piling_up = flaky(*[(1, hang)] * 9)[0], QUICK
    for feed, timeouts in (holding_the_device, piling_up):
        with pytest.raises(CameraError, match="stuck"):
            list(with_reconnect(feed, Pace(50), "test", timeouts))


def test_the_duration_runs_on_while_offline():
    feed, _ = flaky((1, "fail"), *[(0, "fail")] * 99)
    assert isinstance(
        list(with_reconnect(feed, Pace(50, duration=0.4), "test", QUICK))[-1], Offline
    )


def test_a_still_noisy_scene_skips_the_network_but_not_for_ever(model):
    random = np.random.default_rng(0)
    noisy = [corruptions.dim(PALACE, 0.5, 8, random) for _ in range(4)]
    pictures = [*(noisy * 7), np.roll(noisy[0], 40, axis=1)]
    readings = watch(
        model, (Frame.from_rgb(each, index / 4) for index, each in enumerate(pictures))
    )
    predictions = [None, *(each.prediction for each in readings)]
    fresh = [index for index, (a, b) in enumerate(itertools.pairwise(predictions)) if a is not b]
    assert fresh == [0, 20, 28]


def test_the_smallest_sensor_mode_with_the_whole_view_wins():
    imx219 = [
        ((640, 480), (1000, 752, 1280, 960)),
        ((1640, 1232), (0, 0, 3280, 2464)),
        ((1920, 1080), (680, 692, 1920, 1080)),
        ((3280, 2464), (0, 0, 3280, 2464)),
    ]
    modes = [
        {"size": size, "crop_limits": crop, "bit_depth": bits}
        for bits in (8, 10)
        for size, crop in imx219
    ]
    assert full_view_mode(modes) == modes[5]
    assert full_view_mode([{"format": "YUYV"}]) is None


def test_the_generator_gives_robots_the_events(model, tmp_path, shots, palace):
    path = write_video(tmp_path / "short.mp4", [(shots[0], 0.5, 10), (shots[0] * 0, 1, 10)])
    found = edgescene.events(model, str(path), fps=10, min_scene=0.3)
    assert [(each.status, each.label) for each in found] == [
        ("online", palace),
        ("online", "unknown"),
    ]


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


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://127.0.0.1/user=admin_password=secret_channel=1.sdp",
        "http://127.0.0.1/video?user=me&pwd=x@secret",
        "admin:secret@127.0.0.1/live",
    ],
)
def test_so_are_those_in_odd_places(url):
    assert "secret" not in without_secrets(url)


class TestChoiceOfWebcam:
    """On a copy of what Linux shows under /sys."""

    @pytest.fixture
    def board(self, tmp_path, monkeypatch):
        monkeypatch.setattr("sys.platform", "linux")
        monkeypatch.setattr(webcam, "VIDEO_DEVICES", tmp_path / "class")
        monkeypatch.setattr(autodetect, "BOARD_NAME", tmp_path / "model")
        monkeypatch.setattr(autodetect, "webcam_feed", lambda device: iter([str(device)]))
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
        assert next(autodetect.Camera(live.CameraModule(), 5).feed()) == "/dev/video10"
        assert "using the USB camera /dev/video10" in caplog.text

    def test_no_webcam_stands_in_for_a_module_that_was_set_up(self, board):
        board("Raspberry Pi 5", video10=("usb1", 0))
        with pytest.raises(CameraError, match="picamera2"):
            next(autodetect.Camera(live.CameraModule(number=1), 5).feed())

    def test_a_pi_takes_none_of_its_own_video_devices(self, board):
        board("Raspberry Pi 4", video0=("csi", 0), video10=("codec", 0))
        with pytest.raises(CameraError, match=r"no camera found.*--system-site-packages"):
            next(autodetect.Camera(live.CameraModule(), 5).feed())

    def test_another_computer_is_not_told_to_install_picamera2(self, board):
        board("Laptop")
        with pytest.raises(CameraError, match="plug in a webcam, or give --source"):
            next(autodetect.Camera(live.CameraModule(), 5).feed())

    def test_another_computer_takes_its_first_webcam(self, board, caplog):
        board("Laptop", video10=("usb1", 0), video2=("pci", 0))
        assert next(autodetect.Camera(live.CameraModule(), 5).feed()) == "/dev/video2"
        assert not caplog.text
