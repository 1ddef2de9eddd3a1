"""The command, snapshots, systemd and the settings file; and that no output holds up the loop."""

import os
import socket
import subprocess
import threading
from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image

from edgescene import Frame, Mount, Reading
from edgescene.cli.settings import Settings
from edgescene.cli.settings_file import read_watches
from edgescene.errors import OutputError, SettingsError
from edgescene.service.background_queue import BackgroundQueue
from edgescene.service.command import run_command
from edgescene.service.snapshots import Snapshots
from edgescene.util.config import read_toml
from tests.cameras import get
from tests.support import (
    COMMAND,
    PALACE,
    ROOT,
    edgescene,
    eventually,
    free_port,
    only_message,
    records,
)


def test_the_command_gets_the_event_and_its_snapshot(tmp_path):
    line = 'echo "$EDGESCENE_STATUS|$EDGESCENE_LABEL|$EDGESCENE_PREVIOUS|$EDGESCENE_MQTT_PASSWORD"'
    line += '; cp "$EDGESCENE_SNAPSHOT" seen.jpg'
    options = ["--duration", 0.3, "--format", "jsonl", "--snapshots", "shots", "--on-change", line]
    environment = os.environ | {"EDGESCENE_MQTT_PASSWORD": "hunter2"}
    result = edgescene("run", "--sample", *options, cwd=tmp_path, env=environment)
    assert result.stderr == f"online|{records(result)[0]['label']}||\n"
    with Image.open(tmp_path / "seen.jpg") as seen:
        assert seen.size == (640, 480)


def test_a_label_is_never_run(tmp_path, capfd):
    label = f"'; touch {tmp_path}/a; $(touch {tmp_path}/b) `touch {tmp_path}/c` \""
    run_command('echo $EDGESCENE_LABEL; echo "$EDGESCENE_LABEL"', {"label": label}, None)
    assert capfd.readouterr().err.splitlines() == [label, label]
    assert not list(tmp_path.iterdir())


def test_a_command_that_hangs_or_fails_is_reported(monkeypatch):
    monkeypatch.setattr("edgescene.service.command._LONGEST_RUN", 0.5)
    with pytest.raises(OutputError, match="stopped after"):
        run_command("sleep 30", {}, None)
    with pytest.raises(OutputError, match="status 127"):
        run_command("no-such-command", {}, None)


def test_snapshots_stay_under_their_limit_and_spare_other_files(tmp_path):
    (tmp_path / "holiday.jpg").write_bytes(bytes(500_000))
    saved = []
    for second in range(8):
        time = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=second)
        reading = Reading(time, None, True, "../up/küche", frame=Frame.from_rgb(PALACE))
        saved.append(Snapshots(tmp_path, 0.3, Mount()).save(reading))
    kept = sorted(tmp_path.glob("edgescene-*"))
    assert kept == saved[-len(kept) :]
    assert 200_000 < sum(each.stat().st_size for each in kept) <= 300_000
    assert (tmp_path / "holiday.jpg").exists()


def test_a_background_queue_keeps_the_newest_and_never_waits(caplog):
    gate, delivered = threading.Event(), []
    queue = BackgroundQueue("the pipe", lambda item: (delivered.append(item), gate.wait()), 3)
    queue.put(0)
    eventually(lambda: delivered)
    for item in range(1, 100):
        queue.put(item)
    gate.set()
    queue.close()
    assert (delivered, len(caplog.messages)) == ([0, 97, 98, 99], 1)


@pytest.mark.system
def test_stuck_pipes_a_dead_broker_and_a_slow_command_do_not_stop_the_loop():
    port, (unread, full) = free_port(), os.pipe()
    os.set_blocking(full, False)
    while not isinstance(try_to_fill(full), BlockingIOError):
        pass
    os.set_blocking(full, True)
    options = [
        "--sample",
        "--every-frame",
        "--fps",
        "30",
        "--on-change",
        "sleep 6",
        "--mqtt",
        f"127.0.0.1:{free_port()}",
    ]
    with subprocess.Popen(
        [*COMMAND, "run", *options, "--preview-address", str(port)], stdout=full, stderr=full
    ) as run:
        try:
            eventually(
                lambda: (
                    "edgescene_frames_total 3" in get(port, "/metrics")[1].replace("total 3.", "")
                )
            )
        finally:
            run.terminate()
        assert run.wait(15) == 0
    os.close(unread), os.close(full)


def try_to_fill(pipe):
    try:
        return os.write(pipe, bytes(4096))
    except BlockingIOError as error:
        return error


def test_a_closed_pipe_ends_a_run_that_has_no_other_output():
    command = ["sh", "-c", '"$@" | head -n 1', "sh", *COMMAND]
    result = edgescene("run", "--sample", "--every-frame", "--fps", 30, command=command)
    assert (len(result.stdout.splitlines()), result.stderr) == (1, "")


def test_systemd_hears_from_the_loop(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0edgescene-test-{os.getpid()}")
        told = {"NOTIFY_SOCKET": f"@edgescene-test-{os.getpid()}", "WATCHDOG_USEC": "60000000"}
        edgescene("run", "--sample", "--duration", 0.1, "--fps", 0.01, env=os.environ | told)
        systemd.settimeout(1)
        heard = [systemd.recv(999) for _ in range(3)]
    assert heard == [
        b"WATCHDOG_USEC=300000000",
        b"READY=1\nWATCHDOG=1\nSTATUS=online",
        b"STOPPING=1",
    ]


def test_options_override_the_settings_file(tmp_path):
    (tmp_path / "s.toml").write_text(
        'camera = true\nformat = "jsonl"\nevery-frame = true\nfps = 1\n[mount]\nrotate = 90\n'
    )
    frames = records(
        edgescene(
            "run", "--settings", tmp_path / "s.toml", "--sample", "--fps", 20, "--duration", 0.5
        )
    )
    assert len(frames) > 1
    assert frames[0]["roll"] == pytest.approx(90, abs=20)
    (tmp_path / "s.toml").write_text('sorce = "rtsp://admin:hunter2@127.0.0.1"')
    assert "did you mean 'source'" in only_message(
        edgescene("run", "--settings", tmp_path / "s.toml"), 2
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('format = "json"', "format cannot be 'json'; did you mean 'jsonl'"),
        ('normalize = "afine"', "no normalizer is called 'afine'"),
        ("fps = true", "fps must be a number, not True"),
        ("model = 3", "model must be text in quotes"),
        ("min-scene = 1\nmin_scene = 2", "min_scene is given twice"),
        ('[mount]\nregion = [0, "1"]', "mount.region must be a list of numbers"),
    ],
)
def test_a_mistake_in_the_settings_file_is_explained(tmp_path, line, cause):
    (tmp_path / "settings.toml").write_text(line)
    with pytest.raises(SettingsError, match=cause):
        read_toml(tmp_path / "settings.toml", Settings)


def test_every_line_of_the_example_settings_is_valid(tmp_path):
    text = (ROOT / "device/settings.toml").read_text()
    lines = [
        line.removeprefix("# ") for line in text.splitlines() if " = " in line or line.endswith("]")
    ]
    (tmp_path / "all.toml").write_text(
        "\n".join(line for line in lines if not line.startswith("lens"))
    )
    settings, yard = read_watches(tmp_path / "all.toml")
    assert (settings.name, settings.mount.rotate, yard.camera) == ("Garage door", 180, False)
    assert "password" not in repr(settings)
