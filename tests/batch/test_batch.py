import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

from tests.support import (
    COMMAND,
    FLOWER,
    edgescene,
    eventually,
    only_message,
    records,
)
from tests.two_places import two_places


@pytest.fixture
def taught(tmp_path_factory):
    return "--model", two_places(tmp_path_factory)


@pytest.fixture
def archive(tmp_path, clip, photo):
    folder = tmp_path / "archive"
    folder.mkdir()
    for number in range(4):
        shutil.copy(photo, folder / f"a{number}.jpg")
    for number in range(12):
        shutil.copy(clip, folder / f"b{number:02}.mp4")
    return folder


def killed_midway(archive, output, *options):
    journal = output.with_name(f".{output.name}.resume")
    with subprocess.Popen(
        [*COMMAND, "classify", archive, "--output", output, "--threads", "1", *options]
    ) as run:
        while run.poll() is None and not (journal.exists() and b"b00.mp4" in journal.read_bytes()):
            time.sleep(0.005)
        run.send_signal(signal.SIGKILL)
    assert not output.exists()
    with journal.open("a") as file:
        file.write('["cut short", 1]\t["x", [[0.0, ')
    return journal


@pytest.mark.system
def test_threads_do_not_change_the_order_or_the_answers(archive, taught):
    one, three = (
        edgescene("classify", archive, *taught, "--format", "csv", "--threads", n).stdout
        for n in (1, 3)
    )
    assert one == three
    assert len(one.splitlines()) == 1 + 4 + 24


@pytest.mark.system
def test_a_killed_run_resumes_and_notices_a_changed_file(archive, tmp_path, taught):
    output = tmp_path / "out.jsonl"
    journal = killed_midway(archive, output, *taught)
    done = journal.read_text().count("]\n")
    Image.fromarray(FLOWER).save(archive / "a2.jpg")
    message = only_message(edgescene("classify", archive, *taught, "--output", output), 0)
    assert f"resumed: {done - 1} of the 16" in message
    written = [json.loads(line) for line in output.read_text().splitlines()]
    assert written == records(edgescene("classify", archive, *taught, "--format", "jsonl"))
    assert written[2]["label"] == "flower"
    assert not journal.exists()


@pytest.mark.system
def test_thousands_of_pictures_go_to_processes_that_end_with_their_parent(tmp_path, photo):
    folder, output = tmp_path / "many", tmp_path / "out.jsonl"
    folder.mkdir()
    Image.fromarray(FLOWER).resize((64, 48)).save(small := tmp_path / "small.png")
    (tmp_path / "bad").write_bytes(b"")
    for number in range(2000):
        original = {0: photo, 1: tmp_path / "bad"}.get(number % 1990, small)
        os.link(original, folder / f"{number:04}.jpg")
    arguments = "classify", folder, "--output", output, "--threads", "2"
    journal = tmp_path / ".out.jsonl.resume"
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE) as run:
        eventually(lambda: journal.exists() and journal.stat().st_size > 100_000)
        assert Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text()
        run.kill()
        run.communicate(timeout=10)  # which waits for all that share its standard error

    result = edgescene(*arguments)
    assert (result.returncode, "resumed" in result.stderr) == (1, True)
    assert re.findall(r"(\d+)\.jpg", result.stderr) == ["0001", "1991"]
    written = [json.loads(line) for line in output.read_text().splitlines()]
    assert [each["source"] for each in written] == sorted(each["source"] for each in written)
    alone = records(edgescene("classify", *sorted(folder.iterdir())[1980:], "--format", "jsonl"))
    assert (len(written), written[-19:]) == (1998, alone)


@pytest.mark.system
def test_a_changed_model_starts_afresh(archive, tmp_path, taught):
    killed_midway(archive, output := tmp_path / "out.jsonl")
    assert not edgescene("classify", archive, *taught, "--output", output).stderr
    labels = [json.loads(line)["label"] for line in output.read_text().splitlines()]
    assert labels == ["palace"] * 4 + ["palace", "flower"] * 12


@pytest.mark.system
@pytest.mark.filterwarnings("default")
def test_a_cluster_that_loses_a_worker_gives_the_same_results(archive, clip):
    from distributed import Client, LocalCluster

    for number in range(12, 60):
        shutil.copy(clip, archive / f"b{number}.mp4")
    (archive / "broken.mp4").write_text("no video")
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
        command = [
            *COMMAND,
            "classify",
            "archive",
            "--format",
            "jsonl",
            "--scheduler",
            cluster.scheduler_address,
        ]
        with subprocess.Popen(
            command, cwd=archive.parent, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as run:
            lines = [run.stdout.readline() for _ in range(8)]
            os.kill(victim, signal.SIGKILL)
            assert run.poll() is None
            lines += run.stdout.readlines()
            assert b"broken.mp4" in run.stderr.read()
    assert run.returncode == 1
    expected = records(edgescene("classify", "archive", "--format", "jsonl", cwd=archive.parent))
    assert [json.loads(line) for line in lines] == expected
    assert "cannot be reached" in only_message(
        edgescene("classify", clip, "--scheduler", cluster.scheduler_address)
    )
