import shutil

import pytest

from edgescene.errors import OverwriteError
from edgescene.model.archive import BUILTIN
from edgescene.overwrite import MODEL, Guard, results_of
from tests.support import edgescene

RESULTS = results_of(["living room"])
CUE = b"1\n00:00:01,000 --> 00:00:02,000\n%s\n\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", b"mine"),
        ("notes.csv", b"buy milk\n"),
        ("config.json", b'{"door": 4}'),
        ("todo.html", b"<p>call Ann"),
        ("mine.edgescene", b"see the other disk\n"),
        ("labels.csv", b"file,label\na.jpg,hall\n"),
        ("film.srt", CUE % b"Who is there?"),
        ("captions.srt", CUE % b"so today we are going"),
        ("chinese.srt", CUE % "你是谁".encode()),
        ("DJI_0001.SRT", CUE % b"F/2.8, SS 320, ISO 100, V.S 0.00m/s "),
        ("index.html", b"<!doctype html>\n<title>Home</title>\n"),
        ("photos.zip", b"PK\x03\x04" + bytes(26) + b"a.jpg"),
        ("cut.mp4", b"x"),
    ],
)
def test_a_users_file_stays_under_any_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "link.jsonl").symlink_to(name)
    for kind in (None, RESULTS, MODEL):
        for path in (tmp_path / name, tmp_path / "link.jsonl"):
            with pytest.raises(OverwriteError, match="--overwrite"):
                Guard(overwrite=False).check(path, kind)
            Guard(overwrite=True).check(path, kind)
            with pytest.raises(OverwriteError, match="an input"):
                Guard([tmp_path / name], overwrite=True).check(path, kind)


@pytest.mark.parametrize("content", ["", "\n"])
def test_an_empty_file_is_replaced(tmp_path, photo, content):
    (output := tmp_path / "results.csv").write_text(content)
    assert edgescene("classify", photo, "--output", output).returncode == 0
    assert output.read_text().startswith("source,start,end,")


def test_only_a_model_replaces_a_model(tmp_path):
    shutil.copy(BUILTIN, model := tmp_path / "mine")
    Guard().check(model, MODEL)
    with pytest.raises(OverwriteError, match=r"another name$"):
        Guard().check(model, RESULTS)


def test_a_taken_name_gets_a_number(tmp_path):
    (taken := tmp_path / "a.mp4").write_text("mine")
    (tmp_path / "a_2.mp4").symlink_to("absent")
    assert Guard().free_name(taken).name == "a_3.mp4"
    assert Guard(overwrite=True).free_name(taken) == taken
    assert Guard([taken], overwrite=True).free_name(taken).name == "a_3.mp4"
