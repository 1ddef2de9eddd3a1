"""A tracker in the caller's own loop."""

import dataclasses

import numpy as np
import pytest

import edgescene
from edgescene import Frame, Model, Mount, load
from edgescene.model.archive import BUILTIN, read_archive
from tests.support import FLOWER, PALACE, write_video


def events(readings):
    return [(reading.previous, reading.label) for reading in readings if reading.changed]


def show(tracker, picture, start, end):
    return [tracker.update(picture, seconds) for seconds in np.arange(start, end, 0.25)]


def test_a_blip_is_no_event_and_a_scene_is_one(model, palace, flower):
    tracker = model.tracker()
    shots = [(PALACE, 0, 2), (FLOWER, 2, 3), (PALACE, 3, 6), (FLOWER, 6, 10)]
    readings = [reading for shot in shots for reading in show(tracker, *shot)]
    assert events(readings) == [(None, palace), (palace, flower)]
    assert 7.5 <= next(each.frame.time for each in readings if each.label == flower) <= 8.5


def test_an_unchanged_frame_is_not_classified_again(model):
    first, second = show(model.tracker(), PALACE, 0, 0.5)
    assert second.prediction is first.prediction


def panning(picture, start, count):
    """Five frames a second, each six pixels further on."""
    return [(picture[:, 6 * at :][:, :540], start + at / 5) for at in range(count)]


def classified(readings):
    return len({id(reading.prediction) for reading in readings})


def test_every_frame_that_moves_has_its_own_prediction(model):
    tracker = model.tracker()
    assert classified([tracker.update(*each) for each in panning(PALACE, 0, 9)]) == 9


@pytest.mark.parametrize(("min_scene", "expected"), [(2, 3), (60, 3), (0.5, 9)])
def test_for_events_a_sure_prediction_stands_a_while(min_scene, expected):
    tracker = load(labels="pagoda, kitchen").tracker(min_scene, every_frame=False)
    assert classified([tracker.update(*each) for each in panning(PALACE, 0, 9)]) == expected


def test_for_events_another_view_is_classified_at_once():
    frames = panning(PALACE, 0, 10) + panning(FLOWER, 2, 15)
    trackers = [load(labels="pagoda, garden").tracker(every_frame=each) for each in (True, False)]
    own, held = ([tracker.update(*each) for each in frames] for tracker in trackers)
    assert classified(held) < classified(own) and held[10].prediction is not held[9].prediction
    assert [each.label for each in held] == [each.label for each in own]
    assert held[0].label != held[-1].label


def test_after_a_loss_the_first_picture_decides(model, palace, flower):
    tracker = model.tracker()
    readings = [tracker.lost(), tracker.update(PALACE, 0), tracker.lost(), tracker.lost()]
    readings.append(tracker.update(FLOWER, 0.1))
    assert events(readings) == [(None, palace), (palace, None), (palace, flower)]
    assert [each.status for each in readings[1:3]] == ["online", "offline"]


def test_one_frame_feeds_trackers_with_different_regions(palace, flower):
    frame = Frame.from_rgb(np.hstack([PALACE, FLOWER]))
    halves = [(x, 0, x + 0.5, 0, x + 0.5, 1, x, 1) for x in (0, 0.5)]
    trackers = [load(mount=Mount(region=half)).tracker() for half in halves]
    assert [tracker.update(frame, 0).label for tracker in trackers] == [palace, flower]


def relabelled(change):
    archive = read_archive(BUILTIN)
    labels = tuple(change(archive.manifest.labels))
    manifest = dataclasses.replace(archive.manifest, labels=labels)
    return Model(dataclasses.replace(archive, manifest=manifest))


def test_a_new_model_takes_over_without_a_false_event(model, palace):
    tracker = model.tracker()
    readings = show(tracker, PALACE, 0, 1)
    tracker.model = load()
    readings += [tracker.update(FLOWER, 1), *show(tracker, PALACE, 1.25, 5)]
    assert events(readings) == [(None, palace)]


def test_a_new_model_that_disagrees_is_heard_after_the_shortest_scene(model, palace):
    tracker = model.tracker()
    tracker.update(PALACE, 0)
    tracker.model = other = relabelled(lambda labels: np.roll(labels, 1).tolist())
    assert events(show(tracker, PALACE, 1, 2.5)) == []
    assert events(show(tracker, PALACE, 2.5, 4)) == [(palace, other.classify(PALACE).label)]


def test_a_renamed_label_is_reported_at_once(model, palace):
    tracker = model.tracker()
    tracker.update(PALACE, 0)
    tracker.model = relabelled(lambda labels: map(str.upper, labels))
    assert events([tracker.update(PALACE, 0.1)]) == [(palace, palace.upper())]


def test_events_can_give_every_frame(model, shots, tmp_path):
    clip = write_video(tmp_path / "clip.mp4", [(shots[0], 0.3, 10)])
    readings = edgescene.events(model, clip, fps=10, every_frame=True)
    assert [reading.changed for reading in readings] == [True, False, False]


def test_a_time_that_is_no_number_is_refused(model):
    with pytest.raises(ValueError, match="number of seconds"):
        model.tracker().update(PALACE, float("nan"))
