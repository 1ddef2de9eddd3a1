"""A network stream or a pipe, through FFmpeg."""

import re
import time
from typing import Any

import av

from edgescene.errors import CameraError
from edgescene.sources.decoded import orientation_of, to_frame
from edgescene.sources.newest import READ_TIMEOUT, Feed
from edgescene.sources.pace import sleep_until


def without_secrets(url: str) -> str:
    """The URL less its user, password and query, for messages."""
    return re.sub(r"(?<=://).*@|\?[^@]*$", "", url, flags=re.DOTALL)


def stream_feed(url: str) -> Feed:
    name = without_secrets(url)
    try:
        with av.open(
            url,
            container_options={"rtsp_flags": "prefer_tcp"},  # over UDP, lost packets smear
            timeout=READ_TIMEOUT,
            metadata_errors="replace",
        ) as container:
            if not container.streams.video:
                raise CameraError(f"{name}: carries no video; check the address")
            is_recording = bool(container.duration)
            yield from _frames(container, is_recording)
    except av.FFmpegError as error:
        # FFmpeg's own message holds the whole URL.
        cause = "no answer in time" if isinstance(error, av.error.ExitError) else error.strerror
        raise CameraError(f"{name}: {cause}; check the address and the network") from None
    if not is_recording:
        raise CameraError(f"{name}: the stream has stopped; check the camera that sends it")


def _frames(container: av.container.InputContainer, is_recording: bool) -> Feed:
    origin, orientation, asked = None, None, time.monotonic()
    for packet in container.demux(video=0):
        # On a time-out FFmpeg first hands over what it was holding back, which is stale by then.
        if not is_recording and time.monotonic() - asked >= READ_TIMEOUT - 1:
            return
        for decoded in _decode(container.streams.video[0], packet):
            stamp = decoded.time or 0.0
            if origin is None:
                origin, orientation = time.monotonic() - stamp, orientation_of(decoded)
            if is_recording:  # it arrives as fast as the network allows
                sleep_until(origin + stamp)
            yield to_frame(decoded, time.monotonic(), orientation)
        asked = time.monotonic()


def _decode(stream: av.VideoStream, packet: "av.Packet[Any]") -> list[av.VideoFrame]:
    try:
        return stream.decode(packet)
    except av.InvalidDataError:
        return []  # a stream joined midway, or a lost packet: the next key frame mends it
