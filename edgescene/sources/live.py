"""The sources of the live loop. Each gives frames at a pace, stamped with `time.monotonic()`."""

import dataclasses
import time
from pathlib import Path

from edgescene.errors import InputError
from edgescene.sources.camera import camera_feed
from edgescene.sources.files import is_still
from edgescene.sources.newest import Feed, newest
from edgescene.sources.opening import unreadable
from edgescene.sources.pace import Pace, sleep_until
from edgescene.sources.sample import sample_feed
from edgescene.sources.webcam import webcam_feed

__all__ = ["Pace", "camera", "sample", "source"]


def camera(pace: Pace) -> Feed:
    """The Pi's camera module, or else a webcam."""
    return newest(camera_feed(), pace, "the camera")


def sample(pace: Pace) -> Feed:
    """A moving view of a built-in photograph."""
    return sample_feed(pace)


def source(address: str, pace: Pace, video_fps: float | None = None) -> Feed:
    """A camera's number or device file, a URL, a named pipe or a video file."""
    path = Path(address)
    if "://" in address:
        return _stream(address, pace)
    try:
        if path.is_file():
            return _played(path, pace, video_fps)
        if address.isdecimal():
            return newest(webcam_feed(int(address)), pace, f"camera {address}")
        if path.is_fifo():
            return _stream(f"file:{address}", pace)
    except OSError as error:
        raise unreadable(path, error) from error
    if address.startswith("/dev/"):
        return newest(webcam_feed(path), pace, address)
    return _played(path, pace, video_fps)  # which says what is wrong with it


def _stream(url: str, pace: Pace) -> Feed:
    from edgescene.sources.stream import stream_feed, without_secrets  # FFmpeg is slow to load

    return newest(stream_feed(url), pace, without_secrets(url))


def _played(path: Path, pace: Pace, video_fps: float | None) -> Feed:
    """A file at its own speed. On a slow machine it takes longer, and no sample is dropped."""
    from edgescene.sources.video import Video

    if is_still(path):
        raise InputError(f"{path}: a still picture; use `edgescene classify` for it")
    with Video(path, video_fps) as video:
        start = time.monotonic()
        for _, frame in video.samples(pace.fps):
            if frame.time >= pace.duration:
                return
            sleep_until(start + frame.time)
            yield dataclasses.replace(frame, time=start + frame.time)
