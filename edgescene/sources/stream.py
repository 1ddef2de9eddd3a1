"""A network stream or a pipe, through FFmpeg."""

import time
from typing import Any

import av

from edgescene.errors import CameraError
from edgescene.sources.container import demuxer
from edgescene.sources.decoded import Display, to_frame
from edgescene.sources.feed import READ_TIMEOUT, Feed, without_secrets
from edgescene.sources.pace import sleep_until

_OPTIONS = {"analyzeduration": "1000000"}  # what is read while the stream is studied comes late
_RTSP_OPTIONS = _OPTIONS | {"rtsp_flags": "prefer_tcp"}  # over UDP, lost packets smear


def stream_feed(url: str) -> Feed:
    name = without_secrets(url)
    options = _RTSP_OPTIONS if url.lower().startswith("rtsp") else _OPTIONS
    try:
        with demuxer(url, options, READ_TIMEOUT) as container:
            if not container.streams.video:
                raise CameraError(f"{name}: carries no video; check the address")
            is_recording = bool(container.duration)
            yield from _frames(container, is_recording)
    except (av.FFmpegError, OSError) as error:
        # FFmpeg's own message holds the whole URL.
        cause = "no answer in time" if isinstance(error, av.error.ExitError) else error.strerror
        raise CameraError(f"{name}: {cause}; check the address and the network") from None
    if not is_recording:
        raise CameraError(f"{name}: the stream has stopped; check the camera that sends it")


def _frames(container: av.container.InputContainer, is_recording: bool) -> Feed:
    origin, display, asked = None, None, time.monotonic()
    for packet in container.demux(video=0):
        # On a time-out FFmpeg first hands over what it was holding back, which is stale by then.
        if not is_recording and time.monotonic() - asked >= READ_TIMEOUT - 1:
            return
        for decoded in _decode(container.streams.video[0], packet):
            stamp = decoded.time or 0.0
            if origin is None or display is None:
                origin, display = (
                    time.monotonic() - stamp,
                    Display.of(container.streams.video[0], decoded),
                )
            if is_recording:  # it arrives as fast as the network allows
                sleep_until(origin + stamp)
            yield to_frame(decoded, time.monotonic(), display)
        asked = time.monotonic()


def _decode(stream: av.VideoStream, packet: "av.Packet[Any]") -> list[av.VideoFrame]:
    try:
        return stream.decode(packet)
    except av.InvalidDataError:
        return []  # a stream joined midway, or a lost packet: the next key frame mends it
