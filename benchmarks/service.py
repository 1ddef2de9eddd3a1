"""The service's time and memory, on one core: `python -m benchmarks.service`. It needs Linux."""

import argparse
import io
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote
from urllib.request import Request, urlopen

import av
import cv2
import numpy as np

import edgescene
from benchmarks.fixed_scenes import Door
from benchmarks.timing import interleaved, report
from edgescene.device.recording import encode_picture
from edgescene.sources.live.demo import PHOTOGRAPH

_SIZE = 1280, 720
_SCENE = cv2.resize(cv2.imread(str(PHOTOGRAPH)), _SIZE)
_DOOR = Door.at_random([PHOTOGRAPH], _SIZE, np.random.default_rng(1))
_CORRECTIONS = 5
_CHOOSING = 2  # seconds between the two taps


def _door(label: int, random) -> np.ndarray:
    """A fixed view in changing light, with a door that is closed or open."""
    lit = cv2.multiply(_SCENE, (*random.uniform(0.5, 1) * random.uniform(0.85, 1.15, 3), 0))
    return _DOOR.pasted(lit, bool(label), random)


def _place(label: int, random) -> np.ndarray:
    """A moving view of one of five parts of the photograph."""
    left, top = 200 * label + random.integers(100), random.integers(400)
    width = random.integers(250, 380)
    return cv2.resize(_SCENE[top : top + 3 * width // 4, left : left + width], (640, 480))


def _write_pictures(folder: Path, picture: Callable, labels: int, count: int) -> None:
    random = np.random.default_rng(0)
    for number in range(count):
        label, day = number % labels, 1 + number // labels % 5
        path = folder / f"label {label}/recording-2027010{day}-120000/{number:05}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        frame = edgescene.Frame.from_bgr(picture(label, random))
        path.write_bytes(encode_picture(frame, edgescene.Mount()))


def _jpeg(picture: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", picture)[1].tobytes()


def _h264(picture: np.ndarray) -> bytes:
    """A minute at 15 frames a second, with no B-frames, as cameras send it."""
    with av.open(file := io.BytesIO(), "w", "matroska") as clip:
        stream = clip.add_stream("libx264", 15, {"preset": "superfast", "bf": "0", "g": "30"})
        stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
        frame = av.VideoFrame.from_ndarray(picture, "bgr24").reformat(format="yuv420p")
        for frame.pts in range(900):
            clip.mux(stream.encode(frame))
        clip.mux(stream.encode())
    return file.getvalue()


@contextmanager
def _camera(content: Callable[[], bytes]) -> Iterator[str]:
    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200), self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(content())

        def log_message(self, *_) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class _Service:
    """`edgescene run` on one core, with its training process if it has one."""

    def __init__(self, folder: Path, settings: str, opened: ExitStack) -> None:
        (file := folder / "settings.toml").write_text(f'preview-address = "0"\n{settings}')
        core = str(max(os.sched_getaffinity(0)))
        command = (
            "taskset",
            "-c",
            core,
            sys.executable,
            "-m",
            "edgescene",
            "run",
            "--settings",
            file,
        )
        environment = os.environ | {"EDGESCENE_CACHE": str(folder / "cache")}
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        process = opened.enter_context(subprocess.Popen(command, env=environment, **pipes))
        opened.callback(process.terminate)
        self._proc = Path(f"/proc/{process.pid}")
        self._url = process.stderr.readline().split()[-1].rstrip("/")
        while any(each["status"] != "online" for each in self.ask().get("watches", [self.ask()])):
            time.sleep(0.2)

    def ask(self, **action) -> dict:
        path, body = ("/teach", json.dumps(action).encode()) if action else ("/state", None)
        with urlopen(Request(self._url + path, body, {"Origin": self._url})) as reply:
            return json.load(reply)

    def get(self, path: str) -> bytes:
        with urlopen(self._url + path) as reply:
            return reply.read()

    def cpu_seconds(self) -> float:
        ticks = (self._proc / "stat").read_text().split()[13:17]  # with children that have ended
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def peak(self) -> float:
        return _megabytes(self._proc / "status", "VmHWM:")

    def until_trained(self) -> tuple[float, float]:
        """Return the training's peak memory, and that of both with shared pages counted once."""
        alone = both = 0.0
        while (training := self.ask()["teaching"]["training"])["is_running"]:
            with suppress(OSError, IndexError):  # a process or a thread has just ended
                listed = "".join(each.read_text() for each in self._proc.glob("task/*/children"))
                worker = Path("/proc", listed.split()[0])
                alone = max(alone, _megabytes(worker / "status", "VmHWM:"))
                own = _megabytes(self._proc / "smaps_rollup", "Anonymous:")
                both = max(both, own + _megabytes(worker / "status", "VmRSS:"))
            time.sleep(0.1)
        assert training["has_succeeded"], training
        return alone, both


def _megabytes(file: Path, key: str) -> float:
    return int(file.read_text().partition(key)[2].split()[0]) * 1024 / 1e6


def corrections(folder: Path) -> None:
    """Wall time is from a correction's second tap until the new model runs.

    CPU time is from the first tap, at which the training process starts to load its libraries.
    """
    print(f"\nWith 300 pictures taught{'':20}wall s   CPU s  training MB  with the service")
    for name, picture, labels in (("a door", _door, 2), ("five places", _place, 5)):
        _write_pictures(folder / name, picture, labels, 300)
        shown, random = [picture(0, np.random.default_rng(1))], np.random.default_rng(2)
        with ExitStack() as opened:
            url = opened.enter_context(_camera(lambda shown=shown: _jpeg(shown[-1])))
            service, costs = _Service(folder, f'source = "{url}"\nteach = "{name}"', opened), []
            for turn in range(1 + _CORRECTIONS):
                shown.append(picture(turn % labels, random))
                time.sleep(1)
                started, cpu = time.perf_counter(), service.cpu_seconds()
                if turn:
                    frame = service.ask(action="hold")["frame"]
                    time.sleep(_CHOOSING)
                    started = time.perf_counter()
                    service.ask(action="correct", frame=frame, label=f"label {turn % labels}")
                else:
                    service.ask(action="train")
                memory = service.until_trained()
                costs.append([time.perf_counter() - started, service.cpu_seconds() - cpu, *memory])
        rows = {"first training": costs[0], "correction, median": np.median(costs[1:], axis=0)}
        for kind, row in (rows | {"correction, worst": np.max(costs[1:], axis=0)}).items():
            print(f"{f'{name}: {kind}':42}{row[0]:8.1f}{row[1]:8.1f}{row[2]:13.0f}{row[3]:18.0f}")


def page(folder: Path) -> None:
    """The page's requests, with few pictures taught and with many."""
    jpeg, names = _jpeg(_door(0, np.random.default_rng(1))), ("label 0", "label 1")
    (original := folder / "picture.jpg").write_bytes(jpeg)
    for count in (20, 5000):
        for number in range(count):
            path = folder / f"of {count}/{names[number % 2]}/{number // 100}/{number:05}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(original)
        with ExitStack() as opened:
            url = opened.enter_context(_camera(lambda: jpeg))
            settings = f'source = "{url}"\nteach = "of {count}"\nteach-limit = 5000'
            service = _Service(folder, settings, opened)
            time.sleep(3)  # a folder that has only just been filled is listed each time
            first = "label 0/0/00000.jpg"
            paths = "/state", "/frame.jpg", "/pictures?label=label 0"
            requests = {
                path: partial(service.get, quote(path, "/?=&"))
                for path in (*paths, f"/picture.jpg?size=small&name={first}", "/metrics")
            }
            requests["delete"] = partial(service.ask, action="delete", pictures=[first])
            requests["undo"] = partial(service.ask, action="undo")
            report(f"The page, with {count} pictures", interleaved(requests, 20), "/state")


def eight_cameras(folder: Path) -> None:
    """Each has a source, a taught model and a teach folder of its own, at the default rate."""
    _write_pictures(folder / "few", _door, 2, 20)
    export = "export", "--data", folder / "few", "--output", folder / "door.edgescene"
    subprocess.run([sys.executable, "-m", "edgescene", *export], check=True, capture_output=True)
    still = _door(0, np.random.default_rng(1))
    print(f"\nEight still cameras, 15 s{'':18}peak MB   share of a core")
    kinds = {"snapshot URLs": _jpeg, "H.264 over HTTP": _h264}
    for kind, size in itertools.product(kinds, [(640, 360), _SIZE]):
        content = kinds[kind](cv2.resize(still, size))
        with ExitStack() as opened:
            url = opened.enter_context(_camera(lambda content=content: content))
            settings = 'teach = "taught"\n'
            for name in "abcdefgh":
                model = shutil.copy(folder / "door.edgescene", folder / f"{name}.edgescene")
                settings += f'[[watch]]\nname="{name}"\nsource="{url}/{name}"\nmodel="{model}"\n'
            service = _Service(folder, settings, opened)
            cpu = service.cpu_seconds()
            time.sleep(15)
            row, share = f"{kind}, {size[0]}x{size[1]}", (service.cpu_seconds() - cpu) / 15
            assert all(each["status"] == "online" for each in service.ask()["watches"])
            print(f"{row:42}{service.peak():8.0f}{share:18.0%}")


if __name__ == "__main__":
    parts = {"corrections": corrections, "page": page, "cameras": eight_cameras}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    for part in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as temporary:
            parts[part](Path(temporary))
