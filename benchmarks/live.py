"""The CPU time of the live loop at five frames a second, capture aside."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

import edgescene
from benchmarks import peer
from edgescene.device.loop import watch
from edgescene.export.data import corruptions

_FRAMES, _PERIOD = 75, 0.2


def cpu_share(data: Path) -> None:
    """Print the live loop's CPU time against the peer's, on a moving and a still scene."""
    with av.open(data / "video/dashcam_street.mp4") as clip:
        frames = itertools.islice(clip.decode(video=0), 0, 6 * _FRAMES, 6)
        moving = [each.reformat(640, 480, "bgr24").to_ndarray() for each in frames]
    random = np.random.default_rng(0)
    still = [corruptions.dim(moving[0], 1, 5, random) for _ in moving]
    model, rival = edgescene.load(), peer.Peer(peer.stock_graph())
    print(f"\nCPU milliseconds a frame{'':6}peer    ours   share")
    for name, pictures in (("moving", moving), ("still, with sensor noise", still)):
        planar = [cv2.cvtColor(each, cv2.COLOR_BGR2YUV_I420) for each in pictures]  # as a Pi gives
        captured = [
            edgescene.Frame.from_yuv420(each, time=time.monotonic() + number * _PERIOD)
            for number, each in enumerate(planar)
        ]
        ours = watch(model, (each for each in captured))
        theirs = map(rival.classify, pictures)
        peers, own = np.mean([[_step(each) for each in (theirs, ours)] for _ in pictures], axis=0)
        print(f"{name:26}{peers:8.2f}{own:8.2f}{own / peers:8.1%}")


def _step(loop: Iterator) -> float:
    """After a sleep, as in real use, so caches are cold."""
    time.sleep(_PERIOD / 2)
    started = time.process_time()
    next(loop)
    return (time.process_time() - started) * 1000
