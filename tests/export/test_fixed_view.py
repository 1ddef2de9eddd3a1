"""States of a fixed camera: finding the region, keeping it, and following small changes."""

import dataclasses
import logging

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from edgescene import Frame, Mount, SettingsError, load
from edgescene.cli.app import app
from edgescene.core.region import region_area
from edgescene.device.recording import encode_picture, record
from edgescene.export.data.dataset import Source, read_dataset
from edgescene.export.data.frames import frames_of
from edgescene.export.fixed_view.survey import survey
from edgescene.export.fixed_view.wording import found_region_text
from edgescene.export.recipe import Recipe
from edgescene.sources.loading import as_frame
from tests.fixed_camera import DOOR, HEIGHT, WIDTH, door_pictures, view, write_pictures
from tests.support import FLOWER, PALACE, crop, gap, pan, seen, teach, write_video

AROUND_THE_DOOR = 0.6, 0.68, 0.72, 0.87


def surveyed(folder, pictures=None, **settings):
    write_pictures(folder, pictures or {})
    return survey(read_dataset(folder, pytest.fail), Recipe(**settings))


def holds(box, door):
    return box[0] < (door[0] + 22) / WIDTH < box[2] and box[1] < (door[1] + 31) / HEIGHT < box[3]


def cli(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def best(model, picture):
    return model.classify(picture).top(1)[0].label


@pytest.mark.parametrize("seed", range(4))
def test_the_door_is_found_through_light_shake_and_passers_by(tmp_path, seed):
    random = np.random.default_rng(seed)
    door = random.integers(10, WIDTH - 60), random.integers(215, HEIGHT - 70)
    found = surveyed(tmp_path, door_pictures(random, door)).found
    assert holds(found, door) and 0.008 < region_area(found) < 0.06


def test_a_spoilt_picture_and_a_dark_label_do_not_hide_the_door(tmp_path):
    pictures = door_pictures(np.random.default_rng(0))
    pictures["closed"][0], pictures["dark"] = FLOWER, [0 * PALACE] * 2
    assert holds(surveyed(tmp_path, pictures).found, DOOR)


def test_the_region_holds_what_tells_each_two_labels_apart(tmp_path):
    random, gate = np.random.default_rng(0), (200, 280)
    states = {"shut": (False, False), "door": (True, False), "gate": (False, True)}
    pictures = {
        label: [view(first, random, scene=view(second, door=gate)) for _ in range(4)]
        for label, (first, second) in states.items()
    }
    found = surveyed(tmp_path, pictures).found
    assert holds(found, DOOR) and holds(found, gate) and region_area(found) < 0.15


def test_a_second_spot_that_follows_the_labels_is_named(tmp_path, caplog):
    pictures = {
        str(state): [view(state, scene=view(state, door=(100, 300)))] * 3 for state in (0, 1)
    }
    assert region_area(surveyed(tmp_path, pictures).found) < 0.06
    assert "differ nearly as much" in caplog.text


def test_labels_that_differ_nowhere_get_the_whole_view(tmp_path, caplog):
    random = np.random.default_rng(0)
    with caplog.at_level(logging.INFO, "edgescene"):
        result = surveyed(tmp_path, {k: [view(0, random) for _ in range(5)] for k in "ab"})
    assert (result.fixed_view, result.found, result.mount.region) == (True, None, None)
    assert "looks at all of it" in caplog.text


def test_labels_that_differ_all_over_get_the_whole_view(tmp_path):
    clouds = cv2.resize(np.random.default_rng(0).uniform(0.3, 1, (20, 30)), (WIDTH, HEIGHT))
    dappled = np.uint8(PALACE * clouds[..., None])
    result = surveyed(tmp_path, {"even": [PALACE] * 3, "dappled": [dappled] * 3})
    assert (result.fixed_view, result.found) == (True, None)


def test_rooms_and_walks_are_no_fixed_view(tmp_path):
    random = np.random.default_rng(0)

    def with_bonnet(picture):
        return np.vstack([picture[:200, :260], PALACE[300:350, :260]])

    cases = {
        "still in each room": {"a": [PALACE] * 3, "b": [FLOWER] * 3},
        "about one room": {k: [crop(PALACE, random)[:200, :260] for _ in range(6)] for k in "ab"},
        "over a bonnet": {
            label: [with_bonnet(crop(picture, random)) for _ in range(4)]
            for label, picture in [("a", PALACE), ("b", FLOWER)]
        },
        "two sweeps": {},
    }
    (tmp_path / "two sweeps").mkdir()
    for label in "ab":
        pan(tmp_path / f"two sweeps/{label}.mp4", PALACE, 3)
    for name, pictures in cases.items():
        assert surveyed(tmp_path / name, pictures) == (Recipe(), None, False, None), name


@pytest.fixture(scope="module")
def door_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("door")
    data = write_pictures(folder / "data", door_pictures(np.random.default_rng(0)))
    teach(data, folder / "door.edgescene", unknown=False)
    return folder / "door.edgescene"


def test_the_model_keeps_its_region_and_an_option_replaces_it(door_file):
    model, random = load(door_file), np.random.default_rng(1)
    for label, pictures in door_pictures(random, count=3).items():
        assert [model.classify(picture).label for picture in pictures] == [label] * 3
    again = load(door_file, mount=Mount(region=model.mount.region))
    np.testing.assert_array_equal(again.embed(view(1)), model.embed(view(1)))

    left, top, _, _, right, bottom, _, _ = model.mount.region
    moved = load(door_file, mount=Mount(region=(left - 0.5, top, right - 0.5, bottom)))
    assert best(moved, np.roll(view(1), -WIDTH // 2, axis=1)) == "open"
    assert f"{left:g},{top:g},{right:g},{bottom:g}" in cli("info", door_file)


SHOTS = [(0, 3), (1, 2), (0, 2.5), (1, 1.4), (0, 2.6), (1, 3)]  # the fourth is a blip


def test_live_and_in_a_timeline_a_state_is_kept_and_a_blip_is_not(door_file, tmp_path, monkeypatch):
    model, views = load(door_file), [view(0), view(1)]
    states, tracker = ["closed", "open"] * 2, model.tracker()
    frames = (views[state] for state, seconds in SHOTS for _ in range(round(seconds * 10)))
    readings = [tracker.update(frame, number / 10) for number, frame in enumerate(frames)]
    assert [reading.label for reading in readings if reading.changed] == states

    shots = [(views[state], seconds, 10) for state, seconds in SHOTS]
    clip = write_video(tmp_path / "clip.mp4", shots, encoder={"g": "20", "preset": "ultrafast"})
    monkeypatch.setattr("edgescene.timeline.video._SHORT", 0)
    for exhaustive in (False, True):
        segments = list(model.timeline(clip, exhaustive=exhaustive))
        assert [segment.label for segment in segments] == states
        np.testing.assert_allclose([each.end for each in segments], [3, 5, 11.5, 14.5], atol=0.13)


def test_a_small_change_passes_the_motion_gate_and_noise_does_not(model):
    tracker, random = model.tracker(), np.random.default_rng(0)
    noisy = [
        np.uint8((view(s) + random.normal(0, 4, PALACE.shape)).clip(0, 255)) for s in (0, 0, 1)
    ]
    first, second, third = (tracker.update(each, 0.2 * at) for at, each in enumerate(noisy))
    assert first.prediction is second.prediction is not third.prediction


def test_near_duplicates_are_judged_by_what_the_model_looks_at(tmp_path):
    shots = [(view(0), 2, 2), (view(1), 1, 2), (view(1, scene=FLOWER), 1, 2), (view(0), 1, 2)]
    source = Source(write_video(tmp_path / "clip.mp4", shots), "any")
    left, top = np.divide(DOOR, (WIDTH, HEIGHT))
    inside = Mount(region=(left + 0.01, top + 0.01, left + 0.06, top + 0.13))
    for mount, kept in [(Mount(), [0, 0.5, 1, 2, 3]), (inside, [0, 0.5, 1, 2])]:
        assert [round(frame.time, 1) for frame in frames_of(source, mount)] == kept


@pytest.mark.parametrize(
    "mount",
    [Mount(region=AROUND_THE_DOOR), Mount(rotate=180), Mount(5, "horizontal")],
    ids=["region", "upside down", "askew"],
)
def test_a_model_from_recordings_needs_no_options(tmp_path, mount):
    random = np.random.default_rng(0)
    for label, pictures in door_pictures(random).items():
        files = list(record((Frame.from_rgb(each) for each in pictures), tmp_path, label, mount))
    teach(tmp_path, tmp_path / "door.edgescene", copies=0)
    model = load(tmp_path / "door.edgescene")
    assert model.mount.region and model.manifest.fixed_view
    assert [best(model, view(state, random)) for state in (0, 1)] == ["closed", "open"]
    assert load(tmp_path / "door.edgescene", mount=mount).mount == model.mount
    assert model.embed(files[-1]) @ model.embed(pictures[-1]) > 0.9


def test_no_mount_is_applied_twice_to_a_recorded_picture():
    camera, recorded = Frame.from_rgb(PALACE), Mount(90, "vertical", (0.2, 0.1, 0.9, 0.8))
    content = encode_picture(camera, recorded)
    for given in (recorded, Mount(rotate=90), Mount(180), Mount(region=(0.3, 0.3, 0.7, 0.8))):
        expected = dataclasses.replace(recorded, rotate=given.rotate or 90)
        expected = dataclasses.replace(expected, region=given.region or recorded.region)
        assert gap(seen(given.apply(as_frame(content, given))), seen(expected.apply(camera))) < 5
    wider = Mount(region=(0, 0, 1, 1))
    with pytest.raises(SettingsError, match="record again"):
        wider.apply(as_frame(content, wider))


def test_a_still_camera_is_recorded_at_first_and_then_at_intervals(tmp_path):
    def saved_at(label, *gaps):
        times = []
        frames = (Frame.from_rgb(PALACE[:64, :64], times.append(t) or t) for t in range(30))
        return [times[-1] for _ in record(frames, tmp_path, label, Mount(), *gaps)]

    assert saved_at("still", 0, 10) == [0, 1, 2, 3, 4, 14, 24]
    assert saved_at("every", 4, 4) == list(range(0, 30, 4))


def test_record_takes_the_source_and_the_mount_from_a_settings_file(tmp_path):
    write_video(tmp_path / "still.mp4", [(PALACE, 1, 10)])
    settings = 'source = "still.mp4"\nfps = 1\n[mount]\nregion = [0, 0, 0.5, 0.5]'
    (tmp_path / "run.toml").write_text(settings)
    options = "--settings", tmp_path / "run.toml", "--data", tmp_path, "--every", 0.1
    assert "Saved 3 pictures" in cli("record", "shut", *options, "--count", 3)
    sizes = {as_frame(file).planes[0].shape for file in tmp_path.glob("shut/*/*.jpg")}
    assert sizes == {(HEIGHT // 2, WIDTH // 2, 3)}


def test_record_adds_to_a_label_that_is_spelt_another_way(tmp_path):
    (tmp_path / "living_room").mkdir()
    cli("record", "Living room", "--sample", "--data", tmp_path, "--count", 1)
    assert [file.parts[-3] for file in tmp_path.glob("*/*/*.jpg")] == ["living_room"]


def test_a_region_is_found_on_recordings_that_do_not_state_their_mount(tmp_path):
    """Release 0.1.0 saved them upright, with no comment, and `run` is given the rotation."""
    random = np.random.default_rng(0)
    recordings = {
        f"{label}/recording-20270101-120000-000000": own
        for label, own in door_pictures(random).items()
    }
    teach(write_pictures(tmp_path, recordings), tmp_path / "door.edgescene", copies=0)
    model = load(tmp_path / "door.edgescene", mount=Mount(rotate=180))
    upside_down = [view(state, random)[::-1, ::-1] for state in (0, 1)]
    assert [model.classify(picture).label for picture in upside_down] == ["closed", "open"]


@pytest.mark.parametrize("mount", [Mount(), Mount(180), Mount(90, "horizontal"), Mount(-90)])
def test_a_found_region_is_shown_as_the_option_takes_it(mount):
    found, camera = dataclasses.replace(mount, region=AROUND_THE_DOOR), Frame.from_rgb(PALACE)
    shown = found_region_text(found.region, mount.kept())
    given = dataclasses.replace(mount, region=[float(number) for number in shown.split(",")])
    found = dataclasses.replace(found, region_last=True)
    assert gap(seen(given.apply(camera)), seen(found.apply(camera))) < 0.5
