import functools
import http.server
import io
import os
import pty
import signal
import subprocess
import threading
import time
from datetime import UTC, datetime

import pytest
from PIL import Image

from tests.support import COMMAND, PALACE, edgescene, only_message, records, running

JSONL = ("--format", "jsonl")


class Handler(http.server.SimpleHTTPRequestHandler):
    """Serves files, and Motion JPEG that after two seconds drops (/camera) or hangs (/frozen)."""

    def do_GET(self):
        if self.path not in ("/camera", "/frozen"):
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        Image.fromarray(PALACE).save(jpeg := io.BytesIO(), "JPEG", quality=90)
        for _ in range(40):
            part = (
                b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % jpeg.tell()
            )
            self.wfile.write(part + jpeg.getvalue() + b"\r\n")
            time.sleep(0.05)
        if self.path == "/frozen":
            self.rfile.read(1)  # until the reader hangs up

    def log_message(self, *_):
        pass


@pytest.fixture
def server(clip):
    handler = functools.partial(Handler, directory=clip.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        yield f"http://admin:hunter2@127.0.0.1:{web.server_port}"
        web.shutdown()


def test_the_sample_runs_the_live_loop():
    result = edgescene("run", "--sample", "--duration", 1, "--every-frame", *JSONL)
    frames = records(result)
    assert (result.returncode, result.stderr) == (0, "")
    assert 2 <= len(frames) <= 5
    assert len({frame["confidence"] for frame in frames}) > 1
    for frame in frames:
        assert (frame["status"], frame["setting"], frame["previous"]) == ("online", "outdoor", None)
        assert 0 < (datetime.now(UTC) - datetime.fromisoformat(frame["time"])).total_seconds() < 60


def test_a_file_gives_an_event_for_each_scene(clip, palace, flower):
    first, second = records(edgescene("run", "--source", clip, *JSONL))
    assert (first["label"], second["previous"], second["label"]) == (palace, palace, flower)


def test_a_recording_behind_a_url_plays_at_its_own_speed(server, palace):
    result = edgescene(
        "run", "--source", f"{server}/clip.mp4", "--duration", 1, "--every-frame", *JSONL
    )
    assert (result.returncode, "Warning" in result.stderr) == (0, False)
    assert len(records(result)) > 1
    assert {frame["label"] for frame in records(result)} == {palace}


@pytest.mark.parametrize("path", ["camera", pytest.param("frozen", marks=pytest.mark.system)])
def test_a_stream_that_stops_goes_offline_in_time_and_comes_back(server, palace, path):
    with running("--source", f"{server}/{path}") as run:
        online, offline, again = run.next(), run.next(), run.next()
    assert (online["label"], again["label"], again["previous"]) == (palace,) * 3
    waited = datetime.fromisoformat(offline["time"]) - datetime.fromisoformat(online["time"])
    assert waited.total_seconds() < 2 + 10
    assert (offline["status"], offline["label"], offline["previous"]) == ("offline", None, palace)
    assert "is back" in run.errors
    assert "hunter2" not in run.errors


@pytest.mark.system
def test_sources_that_cannot_be_opened(server, photo):
    for source, cause in {
        f"{server}/absent": "404",
        "absent.mp4": "No such file",
        "admin:hunter2@127.0.0.1/live": "a URL starts with",
        "/dev/video99": "no such camera",
        "/dev/null": "gives no picture",
        photo: "still picture",
    }.items():
        result = edgescene("run", "--source", source)
        assert cause in only_message(result)
        assert "hunter2" not in result.stderr
        assert not result.stdout


@pytest.mark.parametrize(
    "arguments", ["", "--sample --camera", "--sample --fps 0", "--sample --fps nan"]
)
def test_wrong_usage(arguments):
    assert edgescene("run", *arguments.split()).returncode == 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_gets_a_status_line_and_signals_end_the_run_cleanly(stop):
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, "run", "--sample"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a user's shell
    ) as process:
        os.close(terminal)
        shown = b""
        while b"frames/s" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(stop)
        assert process.wait(10) == 0
        assert b"\x1b" not in process.stdout.read()
    os.close(screen)
