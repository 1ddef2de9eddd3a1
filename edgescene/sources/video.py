"""Recorded video, sampled by presentation time."""

import itertools
import logging
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import av

from edgescene.errors import IncompleteVideoError, InputError
from edgescene.sources.container import open_container, picture_stream
from edgescene.sources.decoded import Display, to_frame
from edgescene.sources.frame import Frame
from edgescene.sources.opening import open_file

log = logging.getLogger(__name__)

_NO_TIMESTAMPS = 0x80  # FFmpeg's AVFMT_NOTIMESTAMPS
_FALLBACK_RATE = 25
_LENGTH_TOLERANCE = 0.5  # seconds by which an intact file may miss its stated length
CLOCK_RESET = 1.0  # seconds back in time that mean a new recording was joined on


class Video:
    """A video file, as a context manager. Times count from its first frame.

    Attributes:
        end: when the last frame decoded so far leaves the screen.
        origin: the first frame's time on the file's own clock.
        length: in seconds, if the file states it.
        rate: frames a second, on the whole.
        raw_rate: the same, only for a raw stream.
    """

    def __init__(self, path: Path, fps: float | None = None, threads: int = 0) -> None:
        """`fps` is the rate of a raw stream, which has no timestamps. Other files ignore it.

        `threads` decode; with 0 there is one for each core.
        """
        if fps is not None and not 0 < fps < math.inf:
            raise ValueError(f"a frame rate must be more than 0, not {fps}")
        self.path = path
        with ExitStack() as opened:
            self._file = opened.enter_context(open_file(path))
            self.container = opened.enter_context(open_container(self._file, path))
            self.stream = picture_stream(self.container, path)
            self._opened = opened.pop_all()
        decoder = self.stream.codec_context
        decoder.thread_type, decoder.thread_count = "AUTO", threads
        self.raw_rate = self._rate_if_raw(fps)
        self.rate = float(self.raw_rate or self.stream.guessed_rate or _FALLBACK_RATE)
        self.frame_length = 1 / self.rate  # of the latest packet, where packets state one
        self._bad_packets = 0
        self._read_until = 0.0
        self.length = None if self.raw_rate else self._stated_length()
        self._display: Display | None = None
        self.end = self.origin = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def samples(self, rate: float = math.inf) -> Iterator[Frame]:
        """The first frame in each 1 / `rate` seconds; by default, every frame.

        Raises:
            IncompleteVideoError: after the last sample, if the file is damaged or cut short.
        """
        slot = -1
        for time, decoded in self._timed_frames():
            if rate == math.inf or slot < (slot := math.floor(time * rate + 1e-6)):
                yield self.frame(decoded, time)
        self.check_complete()

    def on_screen(self, moments: Iterator[float]) -> Iterator[Frame]:
        """What is shown at each of these rising times, as long as the video lasts.

        Each frame has that moment as its time. It raises as `samples` does.
        """
        shown, moment = None, next(moments, math.inf)
        for time, decoded in itertools.chain(self._timed_frames(), [(None, None)]):
            while shown and moment < (self.end if time is None else time):
                yield self.frame(shown, moment)
                moment = next(moments, math.inf)
            shown = decoded
        self.check_complete()

    def frame(self, decoded: av.VideoFrame, time: float) -> Frame:
        self._display = self._display or Display.of(self.stream, decoded)
        return to_frame(decoded, time, self._display)

    def share_read(self) -> float:
        """From 0 to 1, by bytes, since not every file states its length."""
        return self._file.tell() / os.fstat(self._file.fileno()).st_size

    def _timed_frames(self) -> Iterator[tuple[float, av.VideoFrame]]:
        origin, time = None, 0.0
        for decoded in self._decoded_frames():
            if self.raw_rate or decoded.time is None:
                time = self.end
            else:
                if origin is None or decoded.time - origin < time - CLOCK_RESET:
                    origin = decoded.time - self.end
                time = max(time, decoded.time - origin)
            self.end = time + self.frame_length
            self.origin = origin or 0.0
            self._display = self._display or Display.of(self.stream, decoded)
            yield time, decoded
        if self._display is None:
            raise InputError(f"{self.path}: no picture in it can be decoded; copy it again")

    def _decoded_frames(self) -> Iterator[av.VideoFrame]:
        """Every frame that decodes. A bad packet is counted, and does not end the video."""
        # None makes the decoder give up the frames that it still holds.
        for packet in itertools.chain(self.packets(), [None]):
            try:
                frames = self.stream.codec_context.decode(packet)
            except av.FFmpegError:
                self._bad_packets += 1
                continue
            for frame in frames:
                self._bad_packets += frame.is_corrupt
                frame.time_base = self.stream.time_base
                yield frame

    def packets(self) -> "Iterator[av.Packet[Any]]":
        try:
            # The stated length covers sound too, so every stream counts towards it.
            for packet in self.container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    until = float((stamp + (packet.duration or 0)) * packet.time_base)
                    self._read_until = max(self._read_until, until)
                if packet.size and packet.stream_index == self.stream.index:
                    self._bad_packets += packet.is_corrupt
                    if packet.duration and not self.raw_rate:
                        self.frame_length = float(packet.duration * packet.time_base)
                    yield packet
        except av.FFmpegError:
            self._bad_packets += 1

    def _rate_if_raw(self, fps: float | None) -> float | None:
        layout = self.container.format
        if not (layout.flags & _NO_TIMESTAMPS or layout.name == "jpeg_pipe"):
            return None
        if fps is None:
            fps = float(self.stream.codec_context.framerate or _FALLBACK_RATE)
            log.warning(
                "%s: has no timestamps, so %g frames a second are assumed; set --video-fps",
                self.path,
                fps,
            )
        return fps

    def _stated_length(self) -> float | None:
        stream = self.stream
        if self.container.format.name == "avi" and stream.frames and stream.time_base:
            return float(stream.frames * stream.time_base)  # FFmpeg shortens it to fit a cut file
        return self.container.duration / av.time_base if self.container.duration else None

    def check_complete(self) -> None:
        read = max(self._read_until, self.end)
        if self.length and read < self.length - _LENGTH_TOLERANCE:
            fault = f"ends after {self.end:.1f} of its {self.length:.1f} s"
        elif self._bad_packets:
            fault = "parts of it are damaged"
        else:
            return
        raise IncompleteVideoError(
            f"{self.path}: {fault}, so the result is incomplete; copy it again"
        )
