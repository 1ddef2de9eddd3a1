"""Recorded video against the peer, in CPU time."""

import itertools
import logging
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import numpy as np

import edgescene
from benchmarks import footage, peer, words_footage
from benchmarks.commands import cost
from benchmarks.occasion_sets import occasions
from benchmarks.occasions import taught_from

# Key frames keep time, as a camera's do, and so do not give the cuts away.
_X264 = {"preset": "veryfast", "sc_threshold": "0"}
_H264 = _X264 | {"b": "8M"}
_SECONDS_OF_1080P = 90
_HEVC = {"preset": "ultrafast", "b": "5M"}
_KINDS = {
    "H.264, key frame every 1 s": ("libx264", _H264 | {"g": "30"}),
    "H.264, every 2 s": ("libx264", _H264 | {"g": "60"}),
    "H.264, every 8.3 s": ("libx264", _H264 | {"g": "250"}),
    "H.264, every 2 s, P-frames only": ("libx264", _H264 | {"g": "60", "bf": "0"}),
    "HEVC, every 2 s": ("libx265", _HEVC | {"x265-params": "keyint=60:log-level=none"}),
    "HEVC, every 8.3 s": ("libx265", _HEVC | {"x265-params": "keyint=250:log-level=none"}),
}


def made(data: Path, kind: str) -> Path:
    """Return a test video of this kind, encoding it the first time."""
    return footage.cached(kind, footage.reel(data, 1920, 1080), *_KINDS[kind])


def timelines(data: Path) -> None:
    """Print a timeline's CPU time against the peer's, and its agreement with a full decode."""
    model, rival = edgescene.load(), peer.Peer(peer.stock_graph())
    cuts = np.cumsum([*footage.SHOTS.values()]) / footage.RATE
    print(f"\n{cuts[-1]:.0f} s of 1080p, CPU s{'':14}peer    ours   speed   agreement  worst cut")
    for kind in _KINDS:
        path = made(data, kind)
        theirs, _ = _cpu(_peer_timeline, rival, path)
        ours, found = _cpu(lambda path=path: list(model.timeline(path)))
        agreement = _agrees(found, list(model.timeline(path, exhaustive=True))).mean()
        miss = max(min(abs(each.end - cut) for each in found) for cut in cuts)
        print(
            f"{kind:36}{theirs:8.2f}{ours:8.2f}{theirs / ours:7.1f}x{agreement:12.1%}{miss:9.2f} s",
            flush=True,
        )


def real_footage(data: Path, more: Path) -> None:
    """Print speed and agreement with a full decode, on a shop run, campus walks and real clips."""
    logging.getLogger("edgescene").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        other_run = next(occasions(more, Path(scratch))).taught
        models = {"built-in": edgescene.load(), "taught": taught_from(other_run, Path(scratch))[0]}
    rival, pieces = peer.Peer(peer.stock_graph()), words_footage.pieces(data, more)
    sources = np.concatenate([[each.source] * each.count for each in pieces])
    print(f"\n{'Real footage, CPU s':46}peer    ours   speed  exhaustive  agreement")
    for is_large, seconds in itertools.product((False, True), (2, 8)):
        path = _real(data, more, is_large, seconds)
        theirs, _ = _cpu(_peer_timeline, rival, path)
        for name, model in models.items():
            ours, found = _cpu(list, model.timeline(path))
            whole, expected = _cpu(list, model.timeline(path, exhaustive=True))
            agrees = _agrees(found, expected)
            own = sources[: len(agrees)]
            parts = ", ".join(f"{each} {agrees[own == each].mean():.1%}" for each in np.unique(own))
            print(
                f"{f'{path.stem}, {name}':42}{theirs:8.2f}{ours:8.2f}{theirs / ours:7.1f}x"
                f"{whole:12.2f}{agrees.mean():11.1%} ({parts}); {len(found)} scenes for"
                f" {len(expected)} in {expected[-1].end:.0f} s",
                flush=True,
            )


def _real(data: Path, more: Path, is_large: bool, seconds: int) -> Path:
    """All of the footage at 360p or its start at 1080p, with key frames so many seconds apart."""
    frames = (frame for piece in words_footage.pieces(data, more) for frame in piece.frames)
    size, options = "360p", _X264
    if is_large:
        start = itertools.islice(frames, _SECONDS_OF_1080P * footage.RATE)
        small = (av.VideoFrame.from_ndarray(each, "yuv420p") for each in start)
        size, options, frames = "1080p", _H264, footage.enlarged(small, 1920, 1080)
    key_frames = {"g": str(seconds * footage.RATE)}
    return footage.cached(
        f"real, {size}, every {seconds} s", frames, "libx264", options | key_frames
    )


def two_cores(data: Path) -> None:
    """Whole commands, by the clock."""
    one = made(data, "H.264, every 8.3 s")
    for title, paths in {
        "one video": [one],
        "four videos": [made(data, "H.264, every 2 s")] * 3 + [one],
    }.items():
        single, double = (cost("classify", *paths, "--threads", each).seconds for each in "12")
        print(
            f"{title}: {single:.1f} s on one core and {double:.1f} s on two, {single / double:.2f}x"
        )


def _peer_timeline(rival: peer.Peer, path: Path) -> None:
    capture, number = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1]), 0
    while capture.grab():
        if number % (footage.RATE // 2) == 0:
            rival.classify(capture.retrieve()[1])
        number += 1


def _agrees(first: list[edgescene.Segment], second: list[edgescene.Segment]) -> np.ndarray:
    """Say for each frame whether two timelines give it the same label."""
    moments = (np.arange(round(second[-1].end * footage.RATE)) + 0.5) / footage.RATE

    def labels(segments: list[edgescene.Segment]) -> np.ndarray:
        at = np.searchsorted([each.end for each in segments[:-1]], moments)
        return np.array([each.label for each in segments])[at]

    return labels(first) == labels(second)


def _cpu(work: Callable, *arguments: object) -> tuple[float, object]:
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result
