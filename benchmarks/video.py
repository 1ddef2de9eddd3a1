"""Recorded video against the peer, in CPU time."""

import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

import edgescene
from benchmarks import footage, peer
from benchmarks.commands import cost
from edgescene.util.cache import cache_folder

_H264 = {"preset": "veryfast", "b": "8M", "sc_threshold": "0"}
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
    path = cache_folder() / "footage" / f"{kind}.mp4"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        footage.encode(path, footage.reel(data, 1920, 1080), *_KINDS[kind])
    return path


def timelines(data: Path) -> None:
    """Print a timeline's CPU time against the peer's, and its agreement with a full decode."""
    model, rival = edgescene.load(), peer.Peer(peer.stock_graph())
    cuts = np.cumsum([*footage.SHOTS.values()]) / footage.RATE
    print(f"\n{cuts[-1]:.0f} s of 1080p, CPU s{'':14}peer    ours   speed   agreement  worst cut")
    for kind in _KINDS:
        path = made(data, kind)
        theirs, _ = _cpu(_peer_timeline, rival, path)
        ours, found = _cpu(lambda path=path: list(model.timeline(path)))
        agreement = _agreement(found, list(model.timeline(path, exhaustive=True)))
        miss = max(min(abs(each.end - cut) for each in found) for cut in cuts)
        print(
            f"{kind:36}{theirs:8.2f}{ours:8.2f}{theirs / ours:7.1f}x{agreement:12.1%}{miss:9.2f} s",
            flush=True,
        )

    agreeing = total = 0.0
    for path in sorted((data / "video").iterdir()):
        found, expected = (
            list(model.timeline(path, video_fps=25, exhaustive=each)) for each in (False, True)
        )
        agreeing, total = (
            agreeing + _agreement(found, expected) * found[-1].end,
            total + found[-1].end,
        )
    print(f"The shared clips as they are: {agreeing / total:.1%} agreement over {total:.0f} s")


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


def _agreement(first: list[edgescene.Segment], second: list[edgescene.Segment]) -> float:
    pairs = [(a, b) for a in first for b in second if a.label == b.label]
    return sum(max(min(a.end, b.end) - max(a.start, b.start), 0) for a, b in pairs) / second[-1].end


def _cpu(work: Callable, *arguments: object) -> tuple[float, object]:
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result
