"""Recorded video, sampled by presentation time."""

import io
import logging
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

import av
from av.container import InputContainer

from edgescene.errors import IncompleteVideoError, InputError
from edgescene.sources.decoded import orientation_of, to_frame
from edgescene.sources.files import is_motion_jpeg
from edgescene.sources.frame import Frame
from edgescene.sources.opening import open_file

log = logging.getLogger(__name__)

# FFmpeg would draw these text files as video.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
_NO_TIMESTAMPS = 0x80  # FFmpeg's AVFMT_NOTIMESTAMPS
_FALLBACK_RATE = 25
_LENGTH_TOLERANCE = 0.5  # seconds by which an intact file may miss its stated length
_CLOCK_RESET = 1.0  # seconds back in time that mean a new recording was joined on


class Sample(NamedTuple):
    """A frame, and the time from which it speaks for the video: halfway over those skipped."""

    start: float
    frame: Frame


class Video:
    """A video file, as a context manager. Times count from its first frame.

    Attributes:
        end: when the last frame decoded so far leaves the screen.
    """

    def __init__(self, path: Path, fps: float | None = None) -> None:
        """`fps` is the rate of a raw stream, which has no timestamps. Other files ignore it."""
        if fps is not None and not 0 < fps < math.inf:
            raise ValueError(f"a frame rate must be more than 0, not {fps}")
        self._path = path
        with ExitStack() as opened:
            self._file = opened.enter_context(open_file(path))
            self._container = opened.enter_context(_open_container(self._file, path))
            self._stream = _picture_stream(self._container, path)
            self._opened = opened.pop_all()
        self._stream.thread_type = "AUTO"
        self._raw_rate = self._rate_if_raw(fps)
        rate = self._raw_rate or self._stream.guessed_rate or _FALLBACK_RATE
        self._frame_length = 1 / float(rate)  # of the latest packet, where packets state one
        self._bad_packets = 0
        self._read_until = 0.0
        self._length = None if self._raw_rate else self._stated_length()
        self.end = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def samples(self, rate: float) -> Iterator[Sample]:
        """The first frame in each 1 / `rate` seconds.

        Raises:
            IncompleteVideoError: after the last sample, if the file is damaged or cut short.
        """
        slot, skipped_from, orientation = -1, None, None
        for time, decoded in self._timed_frames():
            if slot < 0:
                orientation = orientation_of(decoded)
            if (now := math.floor(time * rate + 1e-6)) > slot:
                start = time if skipped_from is None else (skipped_from + time) / 2
                slot, skipped_from = now, None
                yield Sample(start, to_frame(decoded, time, orientation))
            elif skipped_from is None:
                skipped_from = time
        if slot < 0:
            raise InputError(f"{self._path}: no picture in it can be decoded; copy it again")
        self._check_complete()

    def share_read(self) -> float:
        """From 0 to 1, by bytes, since not every file states its length."""
        return self._file.tell() / os.fstat(self._file.fileno()).st_size

    def _timed_frames(self) -> Iterator[tuple[float, av.VideoFrame]]:
        origin, time = None, 0.0
        for decoded in self._decoded_frames():
            if self._raw_rate or decoded.pts is None:
                time = self.end
            else:
                if origin is None or decoded.time - origin < time - _CLOCK_RESET:
                    origin = decoded.time - self.end
                time = max(time, decoded.time - origin)
            self.end = time + self._frame_length
            yield time, decoded

    def _decoded_frames(self) -> Iterator[av.VideoFrame]:
        """Every frame that decodes. A bad packet is counted, and does not end the video."""
        for packet in self._packets():
            try:
                frames = self._stream.codec_context.decode(packet)
            except av.FFmpegError:
                self._bad_packets += 1
                continue
            for frame in frames:
                self._bad_packets += frame.is_corrupt
                frame.time_base = self._stream.time_base
                yield frame

    def _packets(self) -> "Iterator[av.Packet[Any] | None]":
        try:
            # The stated length covers sound too, so every stream counts towards it.
            for packet in self._container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    until = float((stamp + (packet.duration or 0)) * packet.time_base)
                    self._read_until = max(self._read_until, until)
                if packet.size and packet.stream_index == self._stream.index:
                    self._bad_packets += packet.is_corrupt
                    if packet.duration and not self._raw_rate:
                        self._frame_length = float(packet.duration * packet.time_base)
                    yield packet
        except av.FFmpegError:
            self._bad_packets += 1
        yield None  # makes the decoder give up the frames that it still holds

    def _rate_if_raw(self, fps: float | None) -> float | None:
        layout = self._container.format
        if not (layout.flags & _NO_TIMESTAMPS or layout.name == "jpeg_pipe"):
            return None
        if fps is None:
            fps = float(self._stream.codec_context.framerate or _FALLBACK_RATE)
            log.warning(
                "%s: has no timestamps, so %g frames a second are assumed; set --video-fps",
                self._path,
                fps,
            )
        return fps

    def _stated_length(self) -> float | None:
        stream = self._stream
        if self._container.format.name == "avi" and stream.frames and stream.time_base:
            return float(stream.frames * stream.time_base)  # FFmpeg shortens it to fit a cut file
        return self._container.duration / av.time_base if self._container.duration else None

    def _check_complete(self) -> None:
        read = max(self._read_until, self.end)
        if self._length and read < self._length - _LENGTH_TOLERANCE:
            fault = f"ends after {self.end:.1f} of its {self._length:.1f} s"
        elif self._bad_packets:
            fault = "parts of it are damaged"
        else:
            return
        raise IncompleteVideoError(
            f"{self._path}: {fault}, so the result is incomplete; copy it again"
        )


def _open_container(file: BinaryIO, path: Path) -> InputContainer:
    """By content alone. FFmpeg would take some names for a URL, a pattern or another format."""
    nameless = io.FileIO(file.fileno(), closefd=False)
    # With no protocol allowed, a playlist cannot make us read other files or the network.
    options = {"protocol_whitelist": "none"}
    try:
        return av.open(nameless, "r", container_options=options, metadata_errors="replace")
    except (av.FFmpegError, OSError) as error:
        raise _not_media(path) from error


def _picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    # A picture that Pillow could not read is damaged, and must not pass as a very short video.
    is_picture = container.format.name.endswith("_pipe") and not is_motion_jpeg(path)
    if is_picture or container.format.name in _TEXT_FORMATS:
        raise _not_media(path)
    cover_art = av.stream.Disposition.attached_pic
    streams = [each for each in container.streams.video if not each.disposition & cover_art]
    if not streams and container.streams.audio:
        raise InputError(f"{path}: holds only sound; give a video or a picture")
    if not streams or streams[0].codec_context is None:
        raise _not_media(path)
    return streams[0]


def _not_media(path: Path) -> InputError:
    return InputError(
        f"{path}: not a picture or video that can be read; if it was cut short, copy it again"
    )
