import csv
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time

import pytest

from edgescene.model.archive import BUILTIN
from tests.support import COMMAND, edgescene, only_message, records
from tests.two_places import two_places

EARLIER_RESULTS = "source,start,end,label,confidence,setting,complete,roll\n"


@pytest.fixture
def taught(tmp_path_factory):
    return "--model", two_places(tmp_path_factory)


def test_json_lines(photo, clip, taught):
    result = edgescene("classify", photo, clip, *taught, "--format", "jsonl")
    image, *segments = records(result)
    assert (result.returncode, result.stderr) == (0, "")
    assert (image["source"], image["label"], image["setting"]) == (str(photo), "palace", None)
    assert image["top"][0] == {"label": "palace", "confidence": image["confidence"]}
    assert [each["label"] for each in segments] == ["palace", "flower"]
    assert segments[0].keys() >= {"source", "start", "end", "label", "confidence", "setting"}


def test_the_table(photo, clip, taught):
    heading, image, _, last = edgescene("classify", photo, clip, *taught).stdout.splitlines()
    assert heading.split() == ["label", "confidence", "setting", "source"]
    assert image.startswith("palace")
    assert image.index(str(photo)) == heading.index("source")
    assert last.endswith("to 0:06.0")


def test_names_stay_text_in_every_format(photo, tmp_path, taught):
    names = ["=1+1,\n.jpg", "café 森林.JPG", "\x1b[31mred.jpg", os.fsdecode(b"latin\xe9.jpg")]
    for name in names:
        shutil.copy(photo, tmp_path / name)
    plain = {"cwd": tmp_path, "env": os.environ | {"LC_ALL": "C"}}

    listed = records(edgescene("classify", *names, "--format", "jsonl", **plain))
    assert [each["source"] for each in listed] == names

    table = edgescene("classify", *names, **plain).stdout
    assert "\x1b" not in table
    assert len(table.splitlines()) == 5

    edgescene("classify", *names, *taught, "--output", "out.csv", **plain)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["source"] for row in rows[:2]] == ["'=1+1,\n.jpg", names[1]]
    assert {row["label"] for row in rows} == {"palace"}


def test_bad_inputs_get_a_line_each_and_stop_nothing(photo, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.jpg").write_bytes(photo.read_bytes()[:5000])
    (tmp_path / "noise.mp4").write_bytes(bytes(range(256)) * 20)
    bad = [tmp_path / name for name in ("absent.jpg", "empty", "cut.jpg", "noise.mp4")]
    result = edgescene("classify", *bad, photo, "--format", "jsonl")
    assert result.returncode == 1
    assert [each["source"] for each in records(result)] == [str(photo)]
    for line, path in zip(result.stderr.splitlines(), bad, strict=True):
        assert line.startswith(f"edgescene: {path}: ")


def test_a_bad_model_gets_one_line(photo):
    assert "not a model file" in only_message(edgescene("classify", photo, "--model", photo))
    assert "No such file" in only_message(edgescene("info", "--model", "absent"))


@pytest.mark.parametrize("output", ["photo.jpg", "link.csv", "other.jpg", "mine.edgescene", "."])
def test_an_input_is_never_overwritten(photo, tmp_path, output):
    (tmp_path / "link.csv").symlink_to(photo)
    shutil.copy(photo, tmp_path / "other.jpg")
    shutil.copy(BUILTIN, tmp_path / "mine.edgescene")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = edgescene(
        "classify", photo, "--model", "mine.edgescene", "--output", output, cwd=tmp_path
    )
    assert only_message(result, status=2).startswith(f"edgescene: {output}: ")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_only_takes_any_case_and_says_when_it_leaves_nothing(photo, taught):
    result = edgescene("classify", photo, *taught, "--only", "Flower")
    assert "nothing has a label that --only names" in only_message(result, 0)


def test_a_url_is_sent_to_run_without_its_password():
    message = only_message(edgescene("classify", "rtsp://admin:secret@127.0.0.1/live"))
    assert "run --source" in message and "secret" not in message


def test_a_run_without_results_keeps_the_old_output(tmp_path):
    (tmp_path / "out.csv").write_text(EARLIER_RESULTS)
    assert edgescene("classify", "absent.jpg", "--output", tmp_path / "out.csv").returncode == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == [EARLIER_RESULTS]


def test_a_terminated_run_keeps_the_old_output(photo, tmp_path):
    (tmp_path / "out.csv").write_text(EARLIER_RESULTS)
    arguments = ["classify", *[photo.name] * 3000, "--output", "out.csv"]
    with subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".*")):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert process.returncode != 0
    assert {path.name for path in tmp_path.iterdir()} == {".out.csv.resume", "out.csv", "photo.jpg"}
    assert (tmp_path / "out.csv").read_text() == EARLIER_RESULTS


def test_output_that_cannot_be_written(photo, tmp_path):
    result = edgescene("classify", photo, "--output", tmp_path / "absent/out.csv")
    assert "cannot write" in only_message(result) and "make its folder first" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_gets_one_line(photo):
    assert "No space left" in only_message(edgescene("classify", photo, "--output", "/dev/full"))
    command = ["sh", "-c", '"$@" > /dev/full', "sh", *COMMAND]
    assert "No space left" in only_message(edgescene("classify", photo, command=command))


def test_a_closed_pipe_ends_the_run_quietly(photo):
    command = ["sh", "-c", '"$@" | head -n 1', "sh", *COMMAND]
    assert edgescene("classify", *[photo] * 500, command=command).stderr == ""


def test_long_work_shows_a_progress_bar_on_a_terminal(photo):
    screen, terminal = pty.openpty()
    arguments = [*COMMAND, "classify", *[photo.name] * 5000]
    with subprocess.Popen(
        arguments, cwd=photo.parent, stdout=subprocess.DEVNULL, stderr=terminal
    ) as process:
        os.close(terminal)
        shown = b""
        while b"left" not in shown:
            shown += os.read(screen, 4096)
        process.terminate()
    os.close(screen)
    assert b"Classifying [" in shown


def test_a_picture_loads_no_heavy_library(photo):
    command = [sys.executable, "-X", "importtime", "-m", "edgescene"]
    lines = edgescene("classify", photo, command=command).stderr.splitlines()
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "onnxruntime" in loaded
    assert not loaded & {"av", "cv2", "jinja2", "onnx", "pillow_heif", "scipy", "sklearn"}


def test_info(model):
    assert "kitchen" in edgescene("info").stdout
    assert json.loads(edgescene("info", "--format", "json").stdout)["labels"] == list(model.labels)
