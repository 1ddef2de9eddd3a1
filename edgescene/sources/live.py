"""The sources of the live loop. Each gives frames at a pace, stamped with `time.monotonic()`."""

import dataclasses
import math
import time
from pathlib import Path

from edgescene.errors import InputError
from edgescene.sources.camera import Camera
from edgescene.sources.feed import Feed, LiveFeed, without_secrets
from edgescene.sources.files import is_still
from edgescene.sources.opening import unreadable
from edgescene.sources.pace import Pace, sleep_until
from edgescene.sources.recovery import USUAL, Patience, kept_going
from edgescene.sources.sample import sample_feed
from edgescene.sources.webcam import webcam_feed

__all__ = ["Pace", "camera", "sample", "source"]


# A device that a stuck read holds cannot be opened again, and a pipe may wait long for its writer.
_DEVICE, _PIPE = Patience(stuck=60), Patience(opening=math.inf)


def camera(pace: Pace) -> LiveFeed:
    """The Pi's camera module, or else a webcam."""
    return kept_going(Camera().feed, pace, "the camera", _DEVICE)


def sample(pace: Pace) -> LiveFeed:
    """A moving view of a built-in photograph."""
    return sample_feed(pace)


def source(address: str, pace: Pace, video_fps: float | None = None) -> LiveFeed:
    """A camera's number or device file, a URL, a named pipe or a video file."""
    path = Path(address)
    if "://" in address:
        return _stream(address, pace, USUAL)
    try:
        if path.is_file():
            return _played(path, pace, video_fps)
        if address.isdecimal():
            return kept_going(lambda: webcam_feed(int(address)), pace, f"camera {address}", _DEVICE)
        if path.is_fifo():
            return _stream(f"file:{address}", pace, _PIPE)
    except OSError as error:
        raise unreadable(Path(without_secrets(address)), error) from error
    if address.startswith("/dev/"):
        return kept_going(lambda: webcam_feed(path), pace, address, _DEVICE)
    if without_secrets(address) != address:
        raise InputError(
            f"{without_secrets(address)}: no such file; a URL starts with rtsp:// or http://"
        )
    return _played(path, pace, video_fps)  # which says what is wrong with it


def _stream(url: str, pace: Pace, patience: Patience) -> LiveFeed:
    from edgescene.sources.stream import stream_feed  # FFmpeg is slow to load

    return kept_going(lambda: stream_feed(url), pace, without_secrets(url), patience)


def _played(path: Path, pace: Pace, video_fps: float | None) -> Feed:
    """A file at its own speed. On a slow machine it takes longer, and no sample is dropped."""
    from edgescene.sources.video import Video

    if is_still(path):
        raise InputError(f"{path}: a still picture; use `edgescene classify` for it")
    with Video(path, video_fps) as video:
        start = time.monotonic()
        for frame in video.samples(pace.fps):
            if frame.time >= pace.duration:
                return
            sleep_until(start + frame.time)
            yield dataclasses.replace(frame, time=start + frame.time)
