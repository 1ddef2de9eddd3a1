"""The live loop at five frames a second: its CPU time, capture aside, and what skipping costs."""

import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import edgescene
from benchmarks import peer
from edgescene.core.homography import full_frame_view
from edgescene.export.data import corruptions
from edgescene.normalize.resample import rendered
from export.builtin.cameras import CLIP_FPS, scenes

_STILL_FRAMES = 100


def cpu_share(data: Path, more: Path) -> None:
    """Print the CPU time against the peer's, on the test clips and on a still scene."""
    clips = {
        scene.name: [rendered(each, full_frame_view(each), 640, 480) for each in scene.frames()]
        for scene in scenes(data, more, "test")
        if scene.is_clip
    }
    random, view = np.random.default_rng(0), clips["highway_from_bridge.mp4"][0]
    still = [corruptions.dim(view, 1, 5, random) for _ in range(_STILL_FRAMES)]
    model, rival = edgescene.load(), peer.Peer(peer.stock_graph())
    print(f"\n{'CPU milliseconds a frame':30}frames    peer   every frame        events  agreement")
    measured = {name: _measure(model, rival, pictures) for name, pictures in clips.items()}
    measured["all clips"] = np.vstack([*measured.values()])
    measured["still, with sensor noise"] = _measure(model, rival, still)
    for name, rows in measured.items():
        theirs, every, events, agreement = rows.mean(axis=0)
        ours = "".join(f"{each:8.2f}{each / theirs:6.1%}" for each in (every, events))
        print(f"{name:30}{len(rows):6}{theirs:8.2f}{ours}{agreement:11.1%}")


def _measure(model: edgescene.Model, rival: peer.Peer, pictures: list[np.ndarray]) -> np.ndarray:
    """For each frame the three times, and whether both of our trackers give the same label."""
    planar = (cv2.cvtColor(each, cv2.COLOR_RGB2YUV_I420) for each in pictures)  # as a Pi gives
    frames = [
        edgescene.Frame.from_yuv420(each, time=number / CLIP_FPS)
        for number, each in enumerate(planar)
    ]
    loops = [map(rival.classify, [cv2.cvtColor(each, cv2.COLOR_RGB2BGR) for each in pictures])]
    loops += [map(model.tracker(every_frame=each).feed, frames) for each in (True, False)]
    rows = []
    for _ in frames:
        times, (_, every, events) = zip(*map(_step, loops), strict=True)
        rows.append([*times, every.label == events.label])
    return np.array(rows)


def _step(loop: Iterator) -> tuple[float, object]:
    """After a sleep, as in real use, so caches are cold."""
    time.sleep(1 / CLIP_FPS / 3)
    started = time.process_time()
    result = next(loop)
    return (time.process_time() - started) * 1000, result
