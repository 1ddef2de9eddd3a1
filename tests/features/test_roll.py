import cmath
import math

import numpy as np
import pytest
from PIL import Image

from edgescene import Frame
from edgescene.batch.normalizing import NormalizedWriter
from edgescene.device.loop import watch
from edgescene.features.network import Network
from edgescene.sources.video.reader import Video
from edgescene.timeline.roll import RollTracker
from tests.support import BLACK, PALACE, gap, seen, shared, shrunk


def rolled_by(degrees):
    """Clockwise, as a 4:3 camera would see it."""
    turned = Image.fromarray(PALACE).rotate(-degrees, Image.Resampling.BILINEAR)
    return np.asarray(turned)[213 - 126 : 213 + 126, 320 - 168 : 320 + 168]


def apart(first, second):
    return abs(math.remainder(first - second, 360))


@pytest.fixture
def passes(monkeypatch):
    """Counts runs of the real network."""
    runs, describe = [], Network.describe
    monkeypatch.setattr(Network, "describe", lambda *each: runs.append(1) or describe(*each))
    return runs


def test_the_roll_is_reported_in_true_degrees(model):
    predictions = {angle: model.classify(rolled_by(angle)) for angle in range(-180, 180, 15)}
    misses = [apart(prediction.roll, angle) for angle, prediction in predictions.items()]
    assert np.quantile(misses, 0.65) < 12  # the pagoda's sloping roofs mislead at some angles
    assert 0.6 < np.median([each.roll_confidence for each in predictions.values()]) <= 1


def test_a_blank_frame_has_no_roll(model):
    assert model.classify(BLACK).roll is None


def test_only_a_rolled_frame_of_unknown_roll_costs_two_passes(model, passes):
    for picture, roll, expected in [
        (PALACE, None, 1),
        (rolled_by(70), None, 2),
        (rolled_by(70), 70, 1),
    ]:
        passes.clear()
        model.classify(picture, roll=roll)
        assert len(passes) == expected


def test_the_live_loop_levels_each_frame_by_the_last(model, passes):
    angles, misses = range(0, 200, 10), []
    for path in sorted(shared("data/scene8").glob("*/*"))[::200]:
        with Image.open(path) as picture:
            turned = [picture.rotate(-angle, Image.Resampling.BILINEAR) for angle in angles]
        crops = [np.asarray(view.resize((256, 256)))[52:204, 27:229] for view in turned]
        frames = (Frame.from_rgb(crop, step / 5) for step, crop in enumerate(crops))
        rolls = [reading.roll for reading in watch(model, frames)]
        misses += map(apart, rolls, angles)
    assert np.quantile(misses, 0.8) < 15
    assert len(passes) < 1.1 * len(misses)  # only a first frame may get a second look


def test_a_real_rolling_camera_is_followed_and_keeps_its_label(model):
    clip = shared("data/video/parking_camera_roll.mjpeg")
    with Video(clip, 25) as video:
        frames = list(video.samples())
    readings = list(watch(model, (frame for frame in frames)))
    # The sky is the bright side, so the centre of brightness says roughly where up is.
    skies = [seen(frame).sum(axis=2) > 690 for frame in frames]
    ups = [np.degrees(np.arctan2(x.mean() - 80, 80 - y.mean())) for y, x in map(np.nonzero, skies)]
    assert np.corrcoef([each.roll for each in readings], ups)[0, 1] > 0.8
    assert np.ptp([each.roll for each in readings]) > 120
    assert len(list(model.timeline(clip, video_fps=25))) == 1


def test_the_tracker_distrusts_an_unsure_estimate_and_crosses_180():
    tracker = RollTracker()
    assert tracker.expected() is None
    tracker.feed(0, cmath.rect(0.2, 1))
    assert tracker.expected() == 0
    tracker.feed(1, cmath.rect(0.9, math.radians(175)))
    assert apart(tracker.feed(1.07, cmath.rect(0.9, math.radians(-175))), 180) < 1
    assert tracker.expected() == 0
    tracker.feed(3, cmath.rect(0.9, math.radians(100)))
    assert tracker.expected() == pytest.approx(100)


def test_the_tracker_learns_that_a_camera_hangs_upside_down():
    tracker = RollTracker(tells_upside_down=True)
    for step in range(25):
        tracker.feed(step / 5, -0.9)
    for time, odd_frame in ((5.0, 0.1j), (5.2, 0.9)):  # unsure, and misjudged
        tracker.feed(time, odd_frame)
        assert apart(tracker.expected(), 180) < 2


def test_one_frame_does_not_turn_an_upright_camera_over():
    tracker = RollTracker(tells_upside_down=True)
    for step, up in enumerate([0.9] * 5 + [-0.99]):
        assert apart(tracker.feed(step / 5, up), 0) < 1
    assert tracker.expected() == 0


def test_normalize_does_not_turn_snow_over(model):
    with Video(shared("data/video/snow_tree_portrait.mp4")) as video:
        frames = list(video.samples(3))
    assert any(abs(model.classify(each).roll) > 150 for each in frames)
    for frame in frames:
        assert gap(shrunk(NormalizedWriter(model).picture(frame)[0]), seen(frame)) < 3


def test_snow_that_looks_like_sky_does_not_turn_a_camera_over(model):
    clip = shared("data/video/snow_tree_portrait.mp4")
    with Video(clip) as video:
        readings = list(watch(model, video.samples(5)))
    assert max(abs(reading.roll) for reading in readings) < 25
    # It is a close view of one trunk.
    assert {reading.label for reading in readings} <= {"snow", "unknown"}
    assert max(abs(segment.roll) for segment in model.timeline(clip)) < 25
