"""Decoding a stream as it arrives. Each frame has the time at which its data came."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import av

from edgescene.sources.live.feed import READ_TIMEOUT, Feed
from edgescene.sources.live.network.backlog import Backlog
from edgescene.sources.live.network.failures import StreamError
from edgescene.sources.live.pace import sleep_until
from edgescene.sources.video.container import default_stream, picture_streams
from edgescene.sources.video.convert import Display, to_frame
from edgescene.util.parallel import cores

Warn = Callable[[str], None]

_LARGE = 1_000_000  # pixels, from which one core may not be enough
_MOST_DELAY = 0.2  # seconds; each further thread holds one frame back
_LONGEST_GOP = 20.0  # seconds to wait for a first picture
_SKIPPING = (
    "it comes faster than this machine can decode it, so parts are skipped to keep the labels"
    " current; the camera's smaller substream would cost less"
)
_DAMAGED = "some of its frames are damaged, and are left out; check the network"


def container_frames(container: av.container.InputContainer, warn: Warn) -> Feed:
    """Yield the frames of the default video track. A recording plays at its own speed."""
    if not (streams := picture_streams(container)):
        raise StreamError("it carries no video; check the address")
    stream = default_stream(streams)
    if len(streams) > 1:
        warn(f"of its {len(streams)} video tracks, only track {streams.index(stream) + 1} is read")
    codec = stream.codec_context
    if codec is None:
        raise StreamError(
            "its video format is not supported; set the camera to H.264, H.265 or MJPEG"
        )
    if codec.width * codec.height > _LARGE:
        codec.thread_type = "AUTO"
        codec.thread_count = min(cores(), 1 + int(_MOST_DELAY * (stream.guessed_rate or 0)))
    decoder = _Decoder(codec, stream, warn)
    if container.duration:
        return decoder.played(container.demux(stream))
    return decoder.live(_until_time_out(container.demux(stream)))


def jpeg_frames(pictures: Iterator[bytes], warn: Warn) -> Feed:
    """Decode the pictures of a Motion JPEG stream."""

    def packets() -> "Iterator[av.Packet[Any]]":
        for picture in pictures:
            packet = av.Packet(len(picture))  # FFmpeg's own memory, which has the padding it needs
            packet.update(picture)
            packet.is_keyframe = True
            yield packet

    return _Decoder(av.CodecContext.create("mjpeg", "r"), None, warn).live(packets())


def _until_time_out(packets: "Iterator[av.Packet[Any]]") -> "Iterator[av.Packet[Any]]":
    asked = time.monotonic()
    for packet in packets:
        # On a time-out FFmpeg first hands over what it was holding back, which is stale by then.
        if time.monotonic() - asked >= READ_TIMEOUT - 1:
            raise TimeoutError
        yield packet
        asked = time.monotonic()


class _Decoder:
    def __init__(self, codec: Any, stream: av.VideoStream | None, warn: Warn) -> None:
        self._codec, self._stream, self._warn = codec, stream, warn
        self._display: Display | None = None

    def live(self, packets: "Iterator[av.Packet[Any]]") -> Feed:
        started = arrived = time.monotonic()
        with Backlog(packets) as backlog:
            for received in backlog:
                if received.after_skip:
                    self._warn(_SKIPPING)
                    for decoded, display in self._decode(None):  # what it was holding back
                        yield to_frame(decoded, arrived, display)
                    self._codec.flush_buffers()
                arrived = received.time
                for decoded, display in self._decode(received.packet):
                    yield to_frame(decoded, arrived, display)
                if arrived - started > _LONGEST_GOP:
                    self._check_has_decoded()
        self._check_has_decoded()

    def played(self, packets: "Iterator[av.Packet[Any]]") -> Feed:
        origin = None
        for packet in packets:
            for decoded, display in self._decode(packet):
                stamp = decoded.time or 0.0
                origin = time.monotonic() - stamp if origin is None else origin
                sleep_until(origin + stamp)
                yield to_frame(decoded, time.monotonic(), display)
        self._check_has_decoded()

    def _decode(self, packet: "av.Packet[Any] | None") -> list[tuple[av.VideoFrame, Display]]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:  # the next key frame mends it
            if self._display:  # before that, it is only a stream that was joined midway
                self._warn(_DAMAGED)
            return []
        if not frames:
            return []
        if self._display is None:
            plain = Display(None, 1.0, "sdr")
            self._display = Display.of(self._stream, frames[0]) if self._stream else plain
        return [(frame, self._display) for frame in frames]

    def _check_has_decoded(self) -> None:
        if self._display is None:
            raise StreamError(
                f"none of its {self._codec.name} video can be decoded; check the camera's format,"
                " and that it does not encrypt the stream"
            )
