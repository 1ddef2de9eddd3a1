"""A large network is asked only about new views. A tiny one stands in, and is called large."""

import threading
import time

import numpy as np
import pytest

from edgescene import Frame, Mount, load
from edgescene.model.prediction import UNKNOWN
from tests.export.test_backbones import tiny_network
from tests.fixed_camera import door_pictures, view, write_pictures
from tests.support import FLOWER, PALACE, small, teach, write_dataset, write_video

A, B = small(PALACE), small(FLOWER)


class Watched:
    """A model whose large network counts its passes, and can be kept from finishing one."""

    def __init__(self, file):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("edgescene.model.model._LARGE", 0)
            self.model = load(file)
        self.passes, self.may_finish = 0, threading.Event()
        self.may_finish.set()
        network = self.model.observer.networks[-1]
        self._describe, network.describe = network.describe, self.describe

    def describe(self, picture):
        self.passes += 1
        assert self.may_finish.wait(10)
        time.sleep(0.01)
        return self._describe(picture)


def taught(folder, data, beside="", **settings):
    features = f"{beside}{tiny_network(folder / 'tiny.onnx')}"
    teach(data, folder / "model", features=features, copies=0, unknown=False, **settings)
    return folder / "model"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    return taught(folder, write_dataset(folder / "data", "ab", 5), normalize="none")


@pytest.fixture
def large(file):
    watched = Watched(file)
    yield watched
    watched.may_finish.set()


def events(readings):
    return [reading.label for reading in readings if reading.changed]


def live(tracker, picture):
    return tracker.update(picture, time.monotonic())


def until_answered(tracker, picture):
    deadline = time.monotonic() + 10
    while (reading := live(tracker, picture)).prediction.label == UNKNOWN:
        assert time.monotonic() < deadline
    return reading


def test_a_small_network_is_not_large(file, model):
    assert not (load(file).is_large or model.is_large)


def test_a_single_picture_always_gets_the_large_network(large):
    assert [each.label for each in large.model.classify_many([A, A, B])] == [*"aab"]
    assert large.passes == 3


@pytest.mark.parametrize("short", [0, 1e12])
def test_a_video_asks_once_for_each_view(large, tmp_path, monkeypatch, short):
    monkeypatch.setattr("edgescene.timeline.video._SHORT", short)
    shots = [(A, 3, 4), (B, 2.5, 4), (A, 3, 4)]
    clip = write_video(tmp_path / "clip.mp4", shots, encoder={"g": "8", "qp": "10"})
    segments = [(each.label, each.end) for each in large.model.timeline(clip)]
    assert (segments, large.passes) == ([("a", 3), ("b", 5.5), ("a", 8.5)], 2)
    assert [(e.label, e.end) for e in large.model.timeline(clip, exhaustive=True)] == segments
    assert large.passes == 2 + 34
    assert [(each.label, each.end) for each in large.model.timeline(clip, threads=2)] == segments


def test_frames_from_a_file_lose_nothing_by_coming_fast(large):
    tracker, frames = large.model.tracker(), [A] * 8 + [B] * 4 + [A] * 8 + [B] * 12
    readings = [tracker.update(frame, at / 4) for at, frame in enumerate(frames)]
    assert (events(readings), large.passes) == (["a", "b"], 2)
    assert 6.5 <= next(each.frame.time for each in readings if each.label == "b") <= 7.25


def test_a_still_view_is_asked_about_again_after_some_minutes(large):
    tracker = large.model.tracker()
    assert events([tracker.update(A, seconds) for seconds in range(0, 200, 20)]) == ["a"]
    assert large.passes == 2


def slow_tracker(large, min_scene):
    """It has seen A, and has learnt that a pass is slower than the frames are."""
    tracker = large.model.tracker(min_scene)
    large.may_finish.clear()
    threading.Timer(0.25, large.may_finish.set).start()
    assert live(tracker, A).label == "a"
    large.may_finish.clear()
    return tracker


def test_live_frames_go_on_while_an_answer_is_awaited(large):
    tracker, buffer = slow_tracker(large, min_scene=0.1), Frame.from_rgb(B.copy())
    readings = [live(tracker, buffer)]
    assert (readings[0].label, readings[0].prediction.label) == ("a", UNKNOWN)
    buffer.planes[0][:] = A
    while readings[-1].frame.time < readings[0].frame.time + 0.3:
        readings.append(live(tracker, B))
    assert events(readings) == [UNKNOWN]  # the old label does not outlast its view
    large.may_finish.set()
    assert (until_answered(tracker, B).prediction.label, large.passes) == ("b", 2)


def test_an_answer_about_a_view_that_has_gone_is_not_reported(large):
    tracker = slow_tracker(large, min_scene=0)
    assert live(tracker, B).label == UNKNOWN
    large.may_finish.set()
    readings = [live(tracker, A) for _ in range(3)]
    time.sleep(0.1)
    readings += [live(tracker, A) for _ in range(3)]
    assert {each.label for each in readings} == {"a"}


def test_a_failure_in_the_background_reaches_the_caller(large):
    tracker = large.model.tracker()
    tracker.update(A, 0)
    large.model.observer.networks[0].describe = lambda picture: 1 / 0
    with pytest.raises(ZeroDivisionError):
        tracker.update(B, 10)


@pytest.fixture(scope="module")
def door_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("door")
    data = write_pictures(folder / "data", door_pictures(np.random.default_rng(0)))
    return taught(folder, data, beside="builtin+")


@pytest.mark.system
def test_a_fixed_view_notices_a_door_of_one_percent_of_the_picture(door_file):
    large = Watched(door_file)
    large.model.mount = Mount()  # all of the picture, so that the change is small
    states = [0] * 8 + [1] * 8
    tracker = large.model.tracker()
    for at, state in enumerate(states):
        tracker.update(view(state), at / 2)
        assert large.passes == 1 + state


@pytest.mark.system
def test_a_fixed_view_gives_its_states_live_and_in_a_video(door_file, tmp_path):
    large, shots = Watched(door_file), [(0, 3), (1, 2.5), (0, 3), (1, 1), (0, 3)]
    tracker = large.model.tracker()
    frames = [view(state) for state, seconds in shots for _ in range(round(seconds * 4))]
    readings = [tracker.update(frame, at / 4) for at, frame in enumerate(frames)]
    assert events(readings) == ["closed", "open", "closed"]
    clip = write_video(tmp_path / "clip.mp4", [(view(s), seconds, 4) for s, seconds in shots])
    assert [(each.label, each.end) for each in large.model.timeline(clip)] == [
        ("closed", 3), ("open", 5.5), ("closed", 12.5),
    ]  # fmt: skip
    assert large.passes < len(frames) / 3
