"""The videos on which `benchmarks.words` compares timelines."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from benchmarks.footage import RATE, cached

_WIDTH, _HEIGHT = 640, 360
_SHOP_RATE, _SHOP_SECONDS = 3, 24  # pictures a second, and the length of each piece
_CAMPUS_RATE, _CAMPUS_SECONDS = 1, 15
_STILL_SECONDS = 180


class Piece(NamedTuple):
    """Frames between two cuts, in I420."""

    source: str
    frames: Iterable[np.ndarray]
    count: int


def pieces(data: Path, more: Path) -> Iterator[Piece]:
    """Take turns between a trolley's run through a shop, the real clips, and a walk."""
    clips = [file for file in sorted((data / "video").iterdir()) if "4k60" not in file.name]
    shop = run_of(more / "score/shop/2L")
    campus = [run_of(more / "score/campus" / walk) for walk in ("day_right", "night_right")]
    for number, clip in enumerate(clips):
        run = shop[number * len(shop) // len(clips) :][: _SHOP_RATE * _SHOP_SECONDS]
        yield _held("shop", run, _SHOP_RATE)
        frames = _clip(clip)
        yield Piece("clips", frames, len(frames))
        walk = campus[number % 2][number * _CAMPUS_SECONDS :][:_CAMPUS_SECONDS]
        yield _held("campus", walk, _CAMPUS_RATE)


def run_of(folder: Path) -> list[Path]:
    """Return a run's pictures in the order in which they were taken."""
    return sorted(folder.glob("*/*"), key=lambda file: file.name)


def moving(data: Path, more: Path) -> Path:
    """Return all the pieces as one video."""
    return _made("moving", (frame for piece in pieces(data, more) for frame in piece.frames))


def still(data: Path) -> Path:
    """Return one frame of a car park, with fresh grain."""
    picture = _clip(data / "video/parking_pan.mp4")[0]
    grain = np.random.default_rng(0).integers(0, 5, (len(picture) + 97, _WIDTH), np.uint8)
    shifts = (number * 37 % 97 for number in range(_STILL_SECONDS * RATE))
    return _made("still", (cv2.add(picture, grain[at:][: len(picture)]) for at in shifts))


def traffic(data: Path) -> Path:
    """Return a fixed camera's view of a highway, played forth and back."""
    frames = _clip(data / "video/highway_from_bridge.mp4")
    endless = itertools.cycle(frames + frames[::-1])
    return _made("traffic", itertools.islice(endless, _STILL_SECONDS * RATE))


def _made(name: str, frames: Iterable[np.ndarray]) -> Path:
    # Key frames keep time, as a camera's do, and so do not give the cuts away.
    options = {"preset": "veryfast", "g": "60", "sc_threshold": "0"}
    return cached(f"words-{name}", frames, "libx264", options)


def _held(source: str, files: list[Path], rate: int) -> Piece:
    resized = (cv2.resize(cv2.imread(str(file)), (_WIDTH, _HEIGHT)) for file in files)
    pictures = (cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420) for bgr in resized)
    frames = (picture for picture in pictures for _ in range(RATE // rate))
    return Piece(source, frames, len(files) * RATE // rate)


def _clip(path: Path) -> list[np.ndarray]:
    """At its own speed."""
    with av.open(path) as clip:
        rate = float(clip.streams.video[0].average_rate or 25)
        decoded = clip.decode(video=0)
        frames = [frame.reformat(_WIDTH, _HEIGHT, "yuv420p").to_ndarray() for frame in decoded]
    return [frames[int(at)] for at in np.arange(0, len(frames) - 1e-6, rate / RATE)]
