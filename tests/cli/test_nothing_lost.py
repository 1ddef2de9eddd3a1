"""`classify` and `normalize` keep the user's files, and say what they leave out."""

import io
import json
import shutil

import pytest
from PIL import Image

from edgescene.batch.threads import threads_for
from edgescene.errors import OverwriteError
from edgescene.model.prediction import Segment
from edgescene.outputs.formats import Format, write_results
from edgescene.outputs.report import Context
from edgescene.outputs.results import VideoResult
from edgescene.overwrite import MODEL, Guard, results_of
from tests.support import edgescene, only_message, write_video


@pytest.fixture
def videos(tmp_path, shots):
    for name, shot in zip(("a.mp4", "b.mp4"), shots, strict=True):
        write_video(tmp_path / name, [(shot, 1, 2)])
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("classify --annotate a.mp4 b.mp4", "--overwrite"),
        ("classify b.mp4 --annotate link.mkv", "--overwrite"),
        ("classify a.mp4 --annotate link.mkv --overwrite", "an input"),
        ("classify --split a.mp4 b.mp4", "give a folder"),
        ("classify a.mp4 --annotate new.avi", "must end in"),
        ("classify a.mp4 --output new.xml", "no .xml files"),
        ("classify --sort a.mp4 photo.jpg", "a folder"),
        ("classify photo.jpg --split clips", "takes videos"),
        ("classify a.mp4 --split new.mp4", "give a folder"),
        ("normalize a.mp4 b.mp4", "--overwrite"),
        ("normalize . new.png", "give a folder"),
    ],
)
def test_what_is_refused_before_any_work(videos, photo, command, cause):
    (videos / "link.mkv").symlink_to("a.mp4")
    before = contents(videos)
    result = edgescene(*command.split(), cwd=videos)
    assert cause in only_message(result, 2)
    assert (result.stdout, contents(videos)) == ("", before)


def test_a_second_run_into_a_folder_gets_new_names(videos):
    arguments = "classify", "a.mp4", "--annotate", "out", "--split", "out"
    assert not edgescene(*arguments, cwd=videos).stderr
    first = contents(videos / "out")
    shutil.copy(videos / "b.mp4", videos / "a.mp4")
    assert "a-labelled_2.mp4" in edgescene(*arguments, cwd=videos).stderr
    second = contents(videos / "out")
    assert len(second) == 4 and second.items() > first.items()
    edgescene(*arguments, "--overwrite", cwd=videos)
    assert (videos / "out/a-labelled.mp4").read_bytes() == second[videos / "out/a-labelled_2.mp4"]


def test_normalize_replaces_a_picture_only_when_told(photo, tmp_path):
    (tmp_path / "out").mkdir()
    (old := tmp_path / "out" / photo.name).write_text("mine")
    assert "--overwrite" in only_message(edgescene("normalize", photo, old.parent), 2)
    assert edgescene("normalize", photo, old.parent, "--overwrite", "--size", 64).returncode == 0
    with Image.open(old) as written:
        assert written.width == 64


@pytest.mark.parametrize("format", Format)
@pytest.mark.parametrize("count", [0, 1, 200])
def test_earlier_results_are_replaced_by_results_only(tmp_path, clip, format, count):
    label = "küche & <bad> no."
    segments = [Segment(0, 1, label, 1.0, None, fps=25)] * count
    results = [VideoResult.of(str(clip), segments)] if count else []
    write_results(format, text := io.StringIO(), results, [label], Context(lambda result: iter([])))
    (path := tmp_path / "results").write_bytes(text.getvalue().encode())
    Guard().check(path, results_of([label]))
    if text.getvalue():
        with pytest.raises(OverwriteError):
            Guard().check(path, MODEL)


def test_a_films_own_subtitles_stay(tmp_path):
    cues = ["Previously", "Who is there?"]
    text = "".join(f"1\n00:00:01,000 --> 00:00:02,000\n{cue}\n\n" for cue in cues)
    (tmp_path / "film.srt").write_text(text)
    with pytest.raises(OverwriteError):
        Guard().check(tmp_path / "film.srt", results_of([]))


def test_the_run_ends_with_what_it_left_out(photo, tmp_path):
    for name in ("a.THM", "b.CR2", "c.CR2"):
        shutil.copy(photo, tmp_path / name)
    result = edgescene("classify", ".", "--output", "out.json", "--exhaustive", cwd=tmp_path)
    assert [each["source"] for each in json.loads((tmp_path / "out.json").read_text())] == [
        photo.name
    ]
    assert result.stderr.splitlines() == [
        "edgescene: --exhaustive had no effect, as there is no video",
        "edgescene: passed over: 2 .cr2 (camera raw is not supported), 1 .thm (side file)",
    ]


def test_an_option_with_no_effect_is_named(videos, photo):
    assert "no effect" in only_message(edgescene("classify", photo, "--overwrite"), 0)
    result = edgescene("normalize", "a.mp4", "c.mp4", "--video-fps", 5, cwd=videos)
    assert "--video-fps is not used" in only_message(result, 0)


def test_standard_input_is_never_named_by_its_copy(photo, tmp_path):
    assert only_message(edgescene("classify", "-", input=b"text")).startswith("edgescene: -: ")
    result = edgescene(
        "classify", "-", "--output", tmp_path / "out.htm", input=photo.read_bytes() * 3
    )
    assert only_message(result, 0).startswith("edgescene: -: has no timestamps")
    page = (tmp_path / "out.htm").read_text()
    assert "<h3>-</h3>" in page and "<img" in page


def test_videos_share_the_threads():
    assert [threads_for(index, [5] * 16, 80, 16) for index in range(16)] == [1] * 16
    assert [threads_for(index, [6, 2], 8, 16) for index in range(2)] == [12, 4]
    assert threads_for(16, [5] * 17, 85, 16) == 16
