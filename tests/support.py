"""Pictures, videos and processes for the tests to work on."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from edgescene.normalize.resample import resample
from edgescene.normalize.views import whole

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
    return resample(frame, whole(frame) if view is None else view, out).transpose(1, 2, 0)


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
):
    """`shots` are (picture, seconds, frames a second). `prepare` may tag the new stream."""
    tick = Fraction(1, 600)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=shots[0][2])
        stream.height, stream.width = shots[0][0].shape[:2]
        stream.pix_fmt = pixel_format
        if len({rate for _, _, rate in shots}) > 1:
            stream.codec_context.time_base = tick
        if prepare:
            prepare(stream)
        time = Fraction(start)
        for picture, seconds, rate in shots:
            for _ in range(round(seconds * rate)):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
                frame = frame.reformat(format=pixel_format, **(colours or {}))
                frame.pts, frame.time_base = int(time / tick), tick
                container.mux(stream.encode(frame))
                time += Fraction(1, rate)
        container.mux(stream.encode())
    return path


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


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def only_message(result, status=1):
    """The one line that a failure must give."""
    assert result.returncode == status, result.stderr
    (line,) = result.stderr.splitlines()
    return line
