"""A network stream or a pipe, through FFmpeg."""

import re
import time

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
    # Over UDP, lost packets smear the picture.
    options = {"rtsp_flags": "prefer_tcp"}
    try:
        with av.open(
            url, container_options=options, timeout=READ_TIMEOUT, metadata_errors="replace"
        ) as c:
            if not c.streams.video:
                raise CameraError(f"{name}: carries no video; check the address")
            yield from _frames(c, is_recording=bool(c.duration))
            if not c.duration:
                raise CameraError(f"{name}: the stream has ended; check the camera that sends it")
    except av.FFmpegError as error:
        # FFmpeg's own message holds the whole URL.
        cause = "no answer in time" if isinstance(error, av.error.ExitError) else error.strerror
        raise CameraError(f"{name}: {cause}; check the address and the network") from None


def _frames(container: av.container.InputContainer, is_recording: bool) -> Feed:
    origin, orientation = None, None
    for packet in container.demux(video=0):
        if not packet.size and not is_recording:
            return  # what the decoder still holds is as old as the silence that ended the stream
        try:
            frames = container.streams.video[0].decode(packet)
        except av.InvalidDataError:
            continue  # a stream joined midway, or a lost packet: the next key frame mends it
        for decoded in frames:
            stamp = decoded.time or 0.0
            if origin is None:
                origin, orientation = time.monotonic() - stamp, orientation_of(decoded)
            if is_recording:  # it arrives as fast as the network allows
                sleep_until(origin + stamp)
            yield to_frame(decoded, time.monotonic(), orientation)
