"""`record` and `run --snapshots` choose their own names, and must not take a user's."""

from datetime import UTC, datetime

import pytest
from PIL import Image

from edgescene import Frame, Mount
from edgescene.device.loop import Reading
from edgescene.device.recording import record
from edgescene.service.snapshots import Snapshots


@pytest.fixture(params=["file", "link"])
def occupy(request, tmp_path):
    """A function that puts a user's file, or a link to one, at a path."""

    def occupy(path):
        if request.param == "link":
            path.symlink_to(tmp_path / "original")
        path.write_text("mine")
        return path

    return occupy


def test_record_numbers_a_name_that_is_taken(tmp_path, shots, occupy):
    pictures = record((Frame.from_rgb(shot) for shot in shots), tmp_path, "hall")
    taken = occupy(next(pictures).with_name("00002.jpg"))
    (second,) = pictures
    assert (second.name, taken.read_text()) == ("00002_2.jpg", "mine")
    with Image.open(second) as picture:
        assert picture.size == (256, 176)


def test_a_snapshot_numbers_a_name_that_is_taken(tmp_path, shots, occupy):
    snapshots = Snapshots(tmp_path / "snapshots", 10, Mount())
    taken = occupy(tmp_path / "snapshots/edgescene-20240102T030405.000Z-hall.jpg")
    time = datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC)
    saved = snapshots.save(Reading(time, None, True, "hall", frame=Frame.from_rgb(shots[0])))
    assert (saved.stem, taken.read_text()) == (f"{taken.stem}_2", "mine")
    with Image.open(saved) as picture:
        assert picture.size == (256, 176)
