"""Memory, threads and open files stay flat."""

import http.server
import itertools
import threading
from pathlib import Path

import pytest

from edgescene import Frame
from edgescene.device.loop import watch
from edgescene.model.archive import BUILTIN
from edgescene.service.model_file import ModelFile
from edgescene.service.status import Status
from edgescene.service.watch import Watch
from edgescene.sources.images.encode import encode_jpeg
from edgescene.sources.live.network.stream import Stream
from edgescene.sources.live.pace import Pace
from edgescene.sources.live.reconnect import Timeouts, with_reconnect
from tests.support import FLOWER, PALACE

pytestmark = pytest.mark.system


def use():
    """Resident megabytes, threads and open files."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * 4096 / 1e6, *(
        len(list(Path("/proc/self", each).iterdir())) for each in ("task", "fd")
    )


def assert_flat(before, after):
    assert after[0] - before[0] < 5
    assert after[1] <= before[1] + 2
    assert after[2] <= before[2] + 2


def test_100_000_frames(model):
    pictures, marks = [each[::8, ::8].copy() for each in (PALACE, FLOWER)], []
    watched = Watch(None, ModelFile([BUILTIN], lambda path: model), 50, 2)
    watched.listeners.append(Status(watched).publish)
    frames = (Frame.from_rgb(pictures[number // 500 % 2], number / 50) for number in range(100_000))
    for number, frame in enumerate(frames):
        watched.feed(frame, 50)
        if number in (10_000, 99_999):
            marks.append(use())
    assert_flat(*marks)


def test_500_reconnections_to_a_real_stream(model):
    picture = encode_jpeg(PALACE[::2, ::2])
    part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (
        len(picture),
        picture,
    )

    class Dropping(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            self.wfile.write(part * 3)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Dropping) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, hasty = (
            f"http://127.0.0.1:{server.server_port}/",
            Timeouts(first_pause=0, longest_pause=0),
        )
        readings = watch(model, with_reconnect(Stream(url).feed, Pace(1000), "test", hasty))
        returns = (each for each in readings if each.changed and each.label)
        marks = [
            use() for count, _ in enumerate(itertools.islice(returns, 551)) if count in (50, 550)
        ]
        readings.close()
        server.shutdown()
    assert_flat(*marks)
