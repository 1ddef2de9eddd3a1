"""Recorded video, sampled by presentation time."""

import functools
import itertools
import logging
import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import av

from edgescene.core.frame import Frame
from edgescene.errors import IncompleteVideoError, InputError
from edgescene.sources.suffixes import require_supported
from edgescene.sources.video.clock import Packet, is_picture, seconds, time_of
from edgescene.sources.video.convert import Display, to_frame
from edgescene.sources.video.demux import Demuxer
from edgescene.util.files import open_file

log = logging.getLogger(__name__)

_NO_TIMESTAMPS = 0x80  # FFmpeg's AVFMT_NOTIMESTAMPS
_FALLBACK_RATE = 25
_LENGTH_TOLERANCE = 0.5  # seconds by which an intact file may miss its stated length; by eye
_MOST_IN_A_DECODER = 32  # frames: 16 for its threads, and 16 to reorder


class Video:
    """A video file to read once, as a context manager. Times count from its first frame.

    Args:
        fps: the rate of a raw stream, which has no timestamps. Other files ignore it.
        threads: that decode; with 0 there is one for each core.
        track: the number of a video track, from 1, in place of the default one.
        is_known: it has been read before, so nothing more is said about its tracks.

    Attributes:
        end: when the last frame decoded so far leaves the screen.
        origin: the first frame's time on the clock of its packets.
        length: in seconds, if the file states it.
        rate: frames a second, on the whole.
        raw_rate: the same, only for a raw stream.
        lacks_presentation_times: whether packets tell only the order in which they are decoded.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        fps: float | None = None,
        threads: int = 0,
        track: int | None = None,
        is_known: bool = False,
    ) -> None:
        if fps is not None and not 0 < fps < math.inf:
            raise ValueError(f"a frame rate must be more than 0, not {fps}")
        if track is not None and track < 1:
            raise ValueError(f"tracks count from 1, not {track}")
        self.path, self._threads, self._track, self._is_known = Path(path), threads, track, is_known
        self._warned: set[str] = set()
        with ExitStack() as opened:
            file = opened.enter_context(open_file(self.path))
            require_supported(self.path)
            demuxer = Demuxer(file, self.path, track, (lambda _: None) if is_known else self.note)
            self._demuxer = opened.enter_context(closing(demuxer))
            self._opened = opened.pop_all()
        self.container, self.stream = self._demuxer.container, self._demuxer.stream
        self.raw_rate = self._rate_if_raw(fps)
        self.rate = float(self.raw_rate or self.stream.guessed_rate or _FALLBACK_RATE)
        self.lacks_presentation_times = bool(self.raw_rate) or self.container.format.name == "avi"
        self.frame_length = 1 / self.rate  # of the latest packet, where packets state one
        # Where the clock may jump, FFmpeg only subtracts the first time from the last.
        self.length = (
            None if self.raw_rate or self._demuxer.clock.may_jump else self._stated_length()
        )
        self._is_damaged = False
        self._packets_end = -math.inf
        self._display: Display | None = None
        self.end = self.origin = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def reopened(self, threads: int = 1) -> "Video":
        """Open the same video again, to read from its start. It repeats no message."""
        video = Video(self.path, self.rate, threads, self._track, self._is_known)
        video._warned = self._warned
        return video

    def true_length(self) -> float:
        """Return the length in seconds. A file that states none is read through, undecoded."""
        if self.length:
            return self.length
        with self.reopened() as video:
            count, start = 0, math.inf
            for time in map(time_of, video.packets()):
                count, start = count + 1, start if time is None else min(start, time)
            is_stamped = start < math.inf and not self.raw_rate
            return video._packets_end - start if is_stamped else count / self.rate

    def note(self, message: str) -> None:
        """Tell the user something about this file, unless that has been done."""
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s: %s", self.path, message)

    def samples(self, rate: float = math.inf) -> Iterator[Frame]:
        """Yield the first frame in each 1 / `rate` seconds; by default, every frame.

        Raises:
            IncompleteVideoError: after the last sample, if the file is damaged or cut short.
        """
        slot = -1
        for time, decoded, display in self._timed_frames():
            if rate == math.inf or slot < (slot := math.floor(time * rate + 1e-6)):
                yield to_frame(decoded, time, display)
        self.check_complete()

    def intervals(self) -> Iterator[tuple[float, float, Callable[[float], Frame]]]:
        """Yield each frame's start and end on screen, and a function from a time to its `Frame`.

        It raises as `samples` does.
        """
        frames = itertools.chain(self._timed_frames(), [None])
        for shown, following in itertools.pairwise(frames):
            assert shown
            start, decoded, display = shown
            end = following[0] if following else self.end
            yield start, end, functools.partial(to_frame, decoded, display=display)
        self.check_complete()

    def on_screen(self, moments: Iterator[float]) -> Iterator[Frame]:
        """Yield what is shown at each of these rising times, as long as the video lasts.

        Each frame has that moment as its time. It raises as `samples` does.
        """
        moment = next(moments, math.inf)
        for _, end, frame_at in self.intervals():
            while moment < end:
                yield frame_at(moment)
                moment = next(moments, math.inf)

    def frame(self, decoded: av.VideoFrame, time: float) -> Frame:
        """Convert a frame that was decoded from `stream`."""
        self._display = self._display or Display.of(self.stream, decoded)
        return to_frame(decoded, time, self._display)

    def share_read(self) -> float:
        """Return the share of the file that has been read, from 0 to 1."""
        return self._demuxer.share_read()

    def packets(self) -> Iterator[Packet]:
        """Yield the picture's packets on a continuous clock, less a last one that is cut short."""
        pictures = filter(is_picture, self._demuxer.packets())
        for packet, following in itertools.pairwise(itertools.chain(pictures, [None])):
            if packet is None or (following is None and packet.is_corrupt):
                return
            if packet.duration and not self.raw_rate:
                self.frame_length = float(packet.duration * packet.time_base)
            if (time := time_of(packet)) is not None and not packet.is_discard:
                self._packets_end = max(self._packets_end, time + self.frame_length)
            yield packet

    def timed_packets(self) -> Iterator[tuple[Packet, float | None]]:
        """Yield the picture's packets from the first key frame on, each with its frame's time.

        The time is None where only decoding can tell it: without a timestamp, or in another track.
        """
        origin, latest = None, 0.0
        for number, packet in enumerate(self.packets()):
            stamp = packet.dts if self.lacks_presentation_times else packet.pts
            if packet.stream is not self.stream or (stamp is None and not self.raw_rate):
                yield packet, None
                continue
            time = number / self.raw_rate if self.raw_rate else seconds(packet, stamp)
            if packet.is_keyframe and origin is None:
                origin = 0.0 if packet.is_discard else time  # an edit list hides what is before 0
            if origin is not None:
                if time - origin >= latest and not packet.is_discard:
                    latest, self.end = time - origin, time - origin + self.frame_length
                yield packet, time - origin

    def sound_packets(self) -> Iterator[Packet]:
        """Yield the packets of the default sound track, on the same clock as `packets`."""
        return itertools.filterfalse(is_picture, self._demuxer.packets())

    def check_complete(self) -> None:
        """Raise `IncompleteVideoError` if the file, read to its end, was damaged or cut short."""
        read = max(self._demuxer.read_until, self.end)
        if self.length and read < self.length - _LENGTH_TOLERANCE:
            problem = f"ends after {self.end:.1f} of its {self.length:.1f} s"
        elif self._is_damaged or self._demuxer.is_damaged():
            problem = "parts of it are damaged"
        else:
            return
        raise IncompleteVideoError(
            f"{self.path}: {problem}, so the result is incomplete; copy it again"
        )

    def _timed_frames(self) -> Iterator[tuple[float, av.VideoFrame, Display]]:
        origin, time, display = None, 0.0, None
        for stream, packets in itertools.groupby(self.packets(), lambda packet: packet.stream):
            assert isinstance(stream, av.VideoStream)
            for number, decoded in enumerate(self._decoded_frames(stream, packets)):
                if self.raw_rate or decoded.time is None:
                    time = self.end
                else:
                    origin = decoded.time - self.end if origin is None else origin
                    time = max(time, decoded.time - origin)
                self.end = time + self.frame_length
                self.origin = origin or 0.0
                display = display if number and display else Display.of(stream, decoded)
                yield time, decoded, display
        if display is None:
            raise InputError(f"{self.path}: no picture in it can be decoded; copy it again")
        # A bad packet at the very end takes more good frames with it the more threads decode.
        lost = self._packets_end - self.origin - self.end
        if self._is_damaged and origin is not None and 0 < lost < _MOST_IN_A_DECODER / self.rate:
            self.end += lost

    def _decoded_frames(
        self, stream: av.VideoStream, packets: Iterator[Packet]
    ) -> Iterator[av.VideoFrame]:
        """Every frame that decodes. A bad packet is noted, and does not end the video."""
        decoder = stream.codec_context
        if decoder.is_open:  # its track has come back
            decoder.flush_buffers()
        else:
            decoder.thread_type, decoder.thread_count = "AUTO", self._threads
        # None makes the decoder give up the frames that it still holds.
        for packet in itertools.chain(packets, [None]):
            try:
                frames = decoder.decode(packet)
            except av.FFmpegError:
                self._is_damaged = True
                continue
            for frame in frames:
                self._is_damaged |= frame.is_corrupt
                frame.time_base = stream.time_base
                if self.lacks_presentation_times and decoder.has_b_frames:
                    frame.pts = frame.dts  # FFmpeg's guesses are in the order of decoding
                yield frame

    def _rate_if_raw(self, fps: float | None) -> float | None:
        format = self.container.format
        if not (format.flags & _NO_TIMESTAMPS or format.name == "jpeg_pipe"):
            return None
        if fps is None:
            fps = float(self.stream.codec_context.framerate or _FALLBACK_RATE)
            self.note(f"has no timestamps, so {fps:g} frames a second are assumed; set --video-fps")
        return fps

    def _stated_length(self) -> float | None:
        stream = self.stream
        if self.container.format.name == "avi" and stream.frames and stream.time_base:
            return float(stream.frames * stream.time_base)  # FFmpeg shortens it to fit a cut file
        return self.container.duration / av.time_base if self.container.duration else None
