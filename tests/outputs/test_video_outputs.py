"""Each format, read back by a program that really reads it."""

import shutil

import av
import numpy as np
import pytest
import webvtt

from edgescene import Mount
from edgescene.batch.classifying import Batch
from edgescene.batch.inputs import inputs_of
from edgescene.batch.options import Options
from edgescene.model.archive import BUILTIN
from edgescene.model.label_choice import ALL_LABELS
from tests.support import (
    FLOWER,
    PALACE,
    edgescene,
    gap,
    only_message,
    records,
    shrunk,
    teach,
    with_sound,
    write_dataset,
)
from tests.two_places import two_places

ODD = ["<b>a&b;#1=\\x", "küche {x}"]


@pytest.fixture
def taught(tmp_path_factory):
    return "--model", two_places(tmp_path_factory)


@pytest.fixture(scope="module")
def odd_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    teach(write_dataset(folder / "data", ODD, 6), folder / "model", unknown=False)
    return folder / "model"


def test_subtitles(clip, odd_model, tmp_path):
    for name in ("out.srt", "out.vtt"):
        edgescene("classify", clip, "--model", odd_model, "--output", tmp_path / name)
        with av.open(tmp_path / name) as file:
            cues = [each for each in file.demux() if each.size]
            times = [(each.pts * each.time_base, each.duration * each.time_base) for each in cues]
        assert times == [(0, 3), (3, 3)]
    assert [each.raw_text for each in webvtt.read(tmp_path / "out.vtt")] == [
        "&lt;b&gt;a&amp;b;#1=\\x",
        ODD[1],
    ]
    assert not set("".join(each.raw_text for each in webvtt.from_srt(tmp_path / "out.srt"))) & set(
        "<{\\"
    )


def test_chapters(clip, odd_model, tmp_path):
    edgescene(
        "classify",
        clip,
        "--model",
        odd_model,
        "--format",
        "chapters",
        "--output",
        tmp_path / "c.txt",
    )
    with av.open(tmp_path / "c.txt") as file:
        chapters = [
            (each["start"], each["end"], each["metadata"]["title"]) for each in file.chapters()
        ]
    assert chapters == [(0, 3000, ODD[0]), (3000, 6000, ODD[1])]


def test_only_a_deleted_picture_lacks_its_thumbnail(photo, tmp_path):
    gone, report = shutil.copy(photo, tmp_path / "gone.jpg"), tmp_path / "report.html"
    options = Options(*[None] * len(Options._fields))._replace(
        model_file=BUILTIN, mount=Mount(), choice=ALL_LABELS, output=report, threads=1, shots=False
    )
    with inputs_of([gone, photo]) as inputs:
        Batch(inputs, options).run(lambda _, share: share == 1 and gone.unlink(True), print)
    cards = report.read_text().split('class="card"')
    assert ["data:image/jpeg" in card for card in cards] == [False, False, True]
    assert "lacks a thumbnail" in cards[0]


def test_only_and_split_cut_exactly_and_keep_the_sound(clip, tmp_path, taught):
    source = with_sound(clip, tmp_path / "talk.mp4", 6)
    arguments = "--only", "flower", "--split", tmp_path / "clips", "--format", "jsonl"
    result = edgescene("classify", source, *taught, *arguments)
    assert [each["label"] for each in records(result)] == ["flower"]
    (cut,) = (tmp_path / "clips").iterdir()
    assert cut.name == "talk-00h00m03.00s-flower.mp4"
    with av.open(cut) as file:
        frames = [each.to_ndarray(format="rgb24") for each in file.decode(video=0)]
    assert len(frames) == 30
    assert gap(shrunk(frames[0]), shrunk(FLOWER)) < 4
    with av.open(cut) as file:
        sound = np.hstack([each.to_ndarray()[0] for each in file.decode(audio=0)])
    assert np.flatnonzero(abs(sound) > 0.3)[[0, -1]] / 48_000 == pytest.approx([1, 1.5], abs=0.04)


def test_annotate_draws_each_scenes_label(clip, tmp_path, taught):
    edgescene("classify", clip, *taught, "--annotate", tmp_path / "copy.mp4")
    with av.open(tmp_path / "copy.mp4") as file:
        frames = [each.to_ndarray(format="rgb24") for each in file.decode(video=0)]
    assert len(frames) == 60
    assert gap(frames[0][50:], PALACE[50:]) < 8 < 60 < gap(frames[0][:30, :80], PALACE[:30, :80])
    assert (
        gap(frames[0][:30, :80], frames[29][:30, :80])
        < 4
        < gap(frames[29][:30, :80], frames[30][:30, :80])
    )


def test_wrong_usage(clip, photo):
    for arguments, cause in [
        ([photo, "--format", "srt"], "one video"),
        (["--only", "kitchn"], "did you mean 'kitchen'"),
        (["--annotate", clip], "would be overwritten"),
    ]:
        assert cause in only_message(edgescene("classify", clip, *arguments), 2)
