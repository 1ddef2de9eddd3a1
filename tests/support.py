"""Pictures, videos and processes for the tests to work on."""

import json
import secrets
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from edgescene.core.homography import full_frame_view
from edgescene.normalize.resample import resample

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "edgescene"]

# Two real photographs, 640x426, which the built-in model gives different labels.
PALACE = load_sample_image("china.jpg")[:426].copy()
FLOWER = load_sample_image("flower.jpg")[:426].copy()
BLACK = np.zeros_like(PALACE)


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}, third-party material that is not in the project")
    return path


def seen(frame, view=None, size=160):
    """The picture that a network would get, as (size, size, 3)."""
    out = np.full((3, size, size), np.nan, np.float32)
    return resample(frame, full_frame_view(frame) if view is None else view, out).transpose(1, 2, 0)


def shrunk(pixels, size=160):
    return cv2.resize(pixels.astype(np.float32), (size, size), interpolation=cv2.INTER_AREA)


def gap(first, second):
    """Mean absolute difference, in levels of 255."""
    return np.abs(np.float32(first) - np.float32(second)).mean()


def crop(photograph, random):
    top, left = random.integers(0, 140), random.integers(0, 280)
    return photograph[
        top : top + random.integers(200, 280), left : left + random.integers(260, 360)
    ]


def pattern(kind, random):
    """A picture of one of several easily told kinds, different every time."""
    if kind < 2:
        return crop((PALACE, FLOWER)[kind], random)
    y, x = np.mgrid[:200, :200] + random.uniform(0, 99, (2, 1, 1))
    period = random.uniform(2, 6)
    wave = [np.sin(x / period), np.sin(x / period) * np.sin(y / period), np.sin(np.hypot(x, y) / 3)]
    return np.uint8((wave[kind - 2][..., None] + 1) * random.uniform(60, 127, 3))


def write_dataset(folder, labels, count=10):
    random = np.random.default_rng(0)
    for kind, label in enumerate(labels):
        (folder / label).mkdir(parents=True)
        for number in range(count):
            Image.fromarray(pattern(kind, random)).save(folder / label / f"{number}.jpg")
    return folder


def write_video(
    path,
    shots,
    codec="libx264",
    pixel_format="yuv420p",
    start=0,
    options=None,
    prepare=None,
    colours=None,
    encoder=None,
):
    """`shots` are (picture, seconds, frames a second). `prepare` may tag the new stream."""
    tick = Fraction(1, 600)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=shots[0][2], options=encoder or {})
        stream.codec_context.height, stream.codec_context.width = shots[0][0].shape[:2]
        stream.codec_context.pix_fmt = pixel_format
        if len({rate for _, _, rate in shots}) > 1:
            stream.codec_context.time_base = tick
        if prepare:
            prepare(stream)
        shown = Fraction(start)
        for picture, seconds, rate in shots:
            for _ in range(round(seconds * rate)):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
                frame = frame.reformat(format=pixel_format, **(colours or {}))
                frame.pts, frame.time_base = int(shown / tick), tick
                container.mux(stream.encode(frame))
                shown += Fraction(1, rate)
        container.mux(stream.encode())
    return path


def pan(path, photograph, seconds=5):
    """A clip in which the camera sweeps over a photograph."""
    lefts = np.linspace(0, 300, 4 * seconds).astype(int)
    return write_video(
        path, [(small(photograph[70:, left : left + 340]), 0.25, 4) for left in lefts]
    )


def with_sound(source, target, seconds):
    """A copy with a sound track that is silent but for a beep from 4 to 4.5 s."""
    at = np.arange(round(seconds * 48_000)) / 48_000
    wave = np.float32([np.sin(at * 3000) * (abs(at - 4.25) < 0.25)])
    with av.open(source) as old, av.open(target, "w") as new:
        pictures, sound = (
            new.add_stream_from_template(old.streams.video[0]),
            new.add_stream("aac", 48_000),
        )
        for packet in (each for each in old.demux(video=0) if each.size):
            packet.stream = pictures
            new.mux(packet)
        frame = av.AudioFrame.from_ndarray(wave, "fltp", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        new.mux([*sound.encode(frame), *sound.encode()])
    return target


def teach(data, output, **settings):
    from edgescene.export import teach as teaching  # the device's tests run without the extra
    from edgescene.export.recipe import Recipe

    return teaching.teach(Recipe(data, output, **settings))


def small(picture):
    return cv2.resize(picture, (256, 176), interpolation=cv2.INTER_AREA)


def edgescene(*arguments, command=COMMAND, **options):
    result = subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, timeout=300, **options
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    return result


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Running(NamedTuple):
    process: subprocess.Popen
    said: list

    def next(self):
        return json.loads(self.process.stdout.readline())

    @property
    def errors(self):
        return "".join(self.said)


@contextmanager
def running(*arguments, **options):
    """`edgescene run`, which must then stop cleanly when told. It is killed after two minutes."""
    command = [*COMMAND, "run", "--format", "jsonl", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as process:
        run, deadline = Running(process, []), threading.Timer(120, process.kill)
        listener = threading.Thread(
            target=lambda: [run.said.append(each) for each in process.stderr]
        )
        listener.start(), deadline.start()
        try:
            yield run
        finally:
            was_running = process.poll() is None
            process.terminate()
            process.wait(), deadline.cancel(), listener.join()
    assert "Traceback" not in run.errors, run.errors
    assert process.returncode == 0 or not was_running, run.errors


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def free_port():
    """Below the range that clients are given, so that none takes it before its server starts."""
    while True:
        port = 20_000 + secrets.randbelow(12_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def only_message(result, status=1):
    """The one line that a failure must give."""
    assert result.returncode == status, result.stderr
    (line,) = result.stderr.splitlines()
    return line
