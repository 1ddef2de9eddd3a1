"""The sources of the live loop. Each gives frames at a pace, stamped with `time.monotonic()`."""

import dataclasses
import logging
import math
import os
import time
from pathlib import Path

from edgescene.errors import InputError
from edgescene.sources.discovery import is_still
from edgescene.sources.live.autodetect import Camera
from edgescene.sources.live.demo import sample_feed
from edgescene.sources.live.feed import Feed, LiveFeed, without_secrets
from edgescene.sources.live.pace import Pace
from edgescene.sources.live.picamera import CameraModule
from edgescene.sources.live.reconnect import DEFAULT_TIMEOUTS, Timeouts, with_reconnect
from edgescene.sources.live.webcam import webcam_feed
from edgescene.util.files import unreadable

__all__ = ["CameraModule", "Pace", "camera", "sample", "source"]

log = logging.getLogger(__name__)

# A device that a stuck read holds cannot be opened again, and a pipe may wait long for its writer.
_DEVICE, _PIPE = Timeouts(stuck=60), Timeouts(opening=math.inf)


def camera(pace: Pace, module: CameraModule | None = None) -> LiveFeed:
    """Yield frames from the Pi's camera module, or else from a webcam."""
    feed = Camera(module or CameraModule(), _checked(pace).fps).feed
    return with_reconnect(feed, pace, "the camera", _DEVICE)


def sample(pace: Pace) -> LiveFeed:
    """Yield a moving view of a built-in photograph."""
    return sample_feed(_checked(pace))


def source(
    address: str | os.PathLike[str] | int,
    pace: Pace,
    video_fps: float | None = None,
    *,
    track: int | None = None,
    ca: str | os.PathLike[str] | None = None,
) -> LiveFeed:
    """Yield frames from a camera's number or device file, a URL, a named pipe or a video file.

    Args:
        video_fps: the frame rate of a raw video file, which has no timestamps.
        track: which of a file's video tracks to read, from 1, in place of the default one.
        ca: a file with the camera's own certificate or its authority's, to trust in place of the
            system's authorities.
    """
    _checked(pace)
    if not isinstance(address, str | os.PathLike | int):
        raise TypeError(f"a source is a URL, a path or a number, not {type(address).__name__}")
    address = str(address) if isinstance(address, int) else os.fspath(address)
    if not address:
        raise ValueError("the source is empty; give a URL, a path or a camera's number")
    if ca is not None and not uses_tls(address):
        raise ValueError("a certificate is given for a source without TLS")
    if (video_fps is not None or track is not None) and not is_video_file(address):
        raise ValueError("video_fps and track are only for a video file")
    path = Path(address)
    if "://" in address:
        return _stream(address, pace, DEFAULT_TIMEOUTS, None if ca is None else Path(ca))
    try:
        if path.is_file():
            return _played(path, pace, video_fps, track)
        if address.isdecimal():
            return with_reconnect(
                lambda: webcam_feed(int(address)), pace, f"camera {address}", _DEVICE
            )
        if path.is_fifo():
            return _stream(f"file:{address}", pace, _PIPE)
    except OSError as error:
        raise unreadable(Path(without_secrets(address)), error) from error
    if address.startswith("/dev/"):
        return with_reconnect(lambda: webcam_feed(path), pace, address, _DEVICE)
    if without_secrets(address) != address:
        raise InputError(
            f"{without_secrets(address)}: no such file; a URL starts with rtsp:// or http://"
        )
    return _played(path, pace, video_fps, track)  # which says what is wrong with it


def is_video_file(address: str) -> bool:
    """Say whether a source is a file, present or missing, and no camera, stream or pipe."""
    is_other = "://" in address or address.isdecimal() or os.path.exists(address)
    return os.path.isfile(address) or not is_other


def uses_tls(address: str) -> bool:
    """Say whether a source has a certificate to check."""
    return address.lower().startswith(("https://", "rtsps://", "rtmps://", "tls://"))


def _checked(pace: Pace) -> Pace:
    if not isinstance(pace, Pace):
        raise TypeError(f"give a Pace, such as live.Pace(fps=5), not {type(pace).__name__}")
    return pace


def _stream(url: str, pace: Pace, timeouts: Timeouts, ca: Path | None = None) -> LiveFeed:
    from edgescene.sources.live.network.stream import Stream  # FFmpeg is slow to load
    from edgescene.sources.live.network.tls import TlsContext

    stream = Stream(url, pace.fps, TlsContext(ca))
    return with_reconnect(stream.feed, pace, without_secrets(url), timeouts)


def _played(path: Path, pace: Pace, video_fps: float | None, track: int | None) -> Feed:
    """A file at its own speed. On a slow machine it takes longer, and no sample is dropped."""
    from edgescene.sources.video.reader import Video

    if is_still(path):
        raise InputError(f"{path}: a still picture; use `edgescene classify` for it")
    with Video(path, video_fps, track=track) as video:
        if video_fps and not video.raw_rate:
            log.warning("%s: has timestamps of its own, so --video-fps is not used", path)
        start = time.monotonic()
        for frame in video.samples(pace.fps):
            if frame.time >= pace.duration or pace.is_stopped_by(start + frame.time):
                return
            yield dataclasses.replace(frame, time=start + frame.time)
