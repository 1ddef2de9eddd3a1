"""The pictures in a teach folder, and the choice of unsure frames."""

import os
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pytest

from edgescene import EdgesceneError, Frame, InputError, Mount, Reading, SettingsError
from edgescene.errors import OutputError
from edgescene.service.teaching import unsure
from edgescene.service.teaching.folder import (
    UNSURE,
    label_for,
    name_by_time,
    picture_at,
    pictures_in,
)
from edgescene.service.teaching.library import Library

DAY = datetime(2027, 1, 5)


def contents(library):
    names = [name for sizes in library.pictures().values() for name in sizes]
    return {name: (library.folder / name).read_bytes() for name in names}


@pytest.mark.parametrize("seed", range(5))
def test_any_changes_can_be_undone_and_only_deleting_loses_a_picture(tmp_path, seed):
    random, labels = np.random.default_rng(seed), ["a", "b", "B", "küche"]
    for number in range(12):  # with names that clash
        (path := tmp_path / labels[number % 2] / f"{number // 2}.jpg").parent.mkdir(exist_ok=True)
        path.write_bytes(bytes([number]))
    library, history = Library(tmp_path, 1), []
    for step in range(15):
        before, last = contents(library), library.last_change
        some, (old, new) = random.choice([*before], 2).tolist(), random.choice(labels, 2).tolist()
        frame = {name_by_time(DAY + timedelta(seconds=step)): b"new"}
        method, *arguments = [
            (library.move, some, new),
            (library.rename, old, new),
            (library.correct, new, frame),
            (library.delete, some[:1]),
        ][kind := random.integers(4)]
        with suppress(InputError):  # a label that is gone
            method(*arguments)
        assert len(contents(library)) - len(before) == [0, 0, 1, -1][kind]
        history += [before] if library.last_change is not last else []
    for before in reversed(history):
        library.undo()
        assert contents(library) == before
    assert len(history) > 5 and sorted(library.labelled()) == ["a", "b"]


@pytest.mark.parametrize(
    "typed",
    [
        *("", " ", "..", "../x", "/x", "a/b", "a\\b", ".unsure", "a\0b", "x" * 61),
        *("Unknown", "DCIM", "link", "model.edgescene", "recording-1"),
    ],
)
def test_a_label_cannot_name_a_path(tmp_path, typed):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    with pytest.raises(SettingsError):
        label_for(tmp_path, typed)


def test_a_label_is_found_however_it_is_typed(tmp_path):
    (tmp_path / "living_room").mkdir()
    assert label_for(tmp_path, " Living  room ") == "living_room"


def test_only_the_labels_pictures_can_be_named(tmp_path):
    folder = tmp_path / "taught"
    for name in ("x.jpg", "taught/a/x.jpg", "taught/a/x.txt", "taught/.edgescene/x.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (folder / "a/link.jpg").symlink_to(tmp_path / "x.jpg")
    assert picture_at(folder, "a/x.jpg") == folder / "a/x.jpg"
    outside = "../x.jpg", "a/../../x.jpg", str(tmp_path / "x.jpg"), "a/link.jpg"
    for name in (*outside, "", "a", "a/x.txt", "a/\0.jpg", ".edgescene/x.jpg"):
        with pytest.raises(EdgesceneError):
            picture_at(folder, name)


def test_a_correction_replaces_an_earlier_one_and_a_full_folder_says_so(tmp_path):
    library = Library(tmp_path, 0.001)
    first, spare, later, last = (name_by_time(DAY + timedelta(seconds=at)) for at in range(4))
    for label in ("wrong", "right"):
        library.correct(label, {first: b"1", spare: b"2"})
    assert contents(library) == {f"right/{first}": b"1", f"right/{spare}": b"2"}
    library.correct("right", {later: bytes(1000)})
    with pytest.raises(OutputError, match="raise teach-limit"):
        library.correct("right", {last: b"4"})
    assert len(contents(library)) == 3


def test_a_folder_that_was_listed_long_ago_shows_each_change(tmp_path):
    (old := tmp_path / "hall/old").mkdir(parents=True)
    (old / "1.jpg").write_bytes(b"1")
    for age, added in ((100, "2.jpg"), (50, "3.jpg")):
        os.utime(old, (time.time() - age,) * 2)
        before = dict(pictures_in(tmp_path, "hall"))
        (old / added).write_bytes(b"22")
        assert dict(pictures_in(tmp_path, "hall")) == before | {f"hall/old/{added}": 2}
    assert [*before] == ["hall/old/1.jpg", "hall/old/2.jpg"]


def test_unsure_frames_are_varied_spread_over_the_day_and_within_their_room():
    random, sampler, kept = np.random.default_rng(0), unsure.UnsureSampler(), {}
    still, taken = random.integers(0, 255, (16, 16, 3), np.uint8), Counter()
    for second in range(0, 86_400, 90):
        moment = DAY + timedelta(seconds=second)
        # Nothing moves until six, and then every frame is new.
        pixels = still if moment.hour < 6 else random.integers(0, 255, still.shape, np.uint8)
        reading = Reading(moment, None, False, "a", frame=Frame.from_rgb(pixels, second))
        if sampler.takes(reading, Mount()):
            taken[moment.hour] += 1
            for name in unsure.surplus(kept, 39):
                del kept[name]
            kept[f"{UNSURE}/{name_by_time(moment)}"] = 1
    assert (taken[0], taken[3], len(kept)) == (1, 0, 40) and 5 <= taken[12] <= 10
    assert {int(name.split("/")[-1][:2]) for name in kept} == {0, *range(6, 24)}
