"""A video as stretches from key frame to key frame, of which only what is asked for is decoded."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import av

from edgescene.core.frame import Frame
from edgescene.sources.video.reader import Video

_LARGE = 1000  # pixels along the shorter side
_LARGEST_STRETCH = 200_000_000  # bytes, which are held in memory
# No encoder leaves this in the middle of a packet, but a failed copy or a bad sector does.
_HOLE = bytes(64)


class NeedsEveryFrameError(Exception):
    """Parts of this video cannot be trusted to decode by themselves, or it seems damaged."""


@dataclass
class Gop:
    """From one key frame up to a later one.

    Attributes:
        packets: in decoding order. Frames just before the next key frame may lean on it, and come
            after it, so those and it are included.
        times: when each packet is shown, in seconds since the video's first frame.
    """

    start: float
    end: float = math.inf
    packets: "list[av.Packet[Any]]" = field(default_factory=list)
    times: list[float] = field(default_factory=list)

    def add(self, packet: "av.Packet[Any]", time: float) -> None:
        self.packets.append(packet)
        self.times.append(time)

    def intervals(self) -> list[tuple[float, float]]:
        """When each of its frames appears and goes."""
        times = sorted(time for time in self.times if self.start <= time < self.end)
        return list(itertools.pairwise([*times, self.end]))


def iter_gops(video: Video, shortest: float) -> Iterator[Gop]:
    """Each lasts `shortest` seconds or more, but for the last.

    Raises:
        NeedsEveryFrameError: at any point.
    """
    current = closing = None
    size = 0
    for packet, time in _timed_packets(video):
        if packet.is_keyframe and (current is None or time - current.start > shortest - 0.02):
            if closing:
                yield closing
            closing, current, size = current, Gop(time), 0
        if current is None:
            continue  # a recording that was joined midway shows nothing before its first key frame
        current.add(packet, time)
        if closing and time <= current.start:
            closing.end = current.start
            closing.add(packet, time)
        elif closing:
            yield closing
            closing = None
        if (size := size + packet.size) > _LARGEST_STRETCH:
            raise NeedsEveryFrameError
    if current is None:
        raise NeedsEveryFrameError
    if closing:
        yield closing
    current.end = video.end
    yield current


def _timed_packets(video: Video) -> "Iterator[tuple[av.Packet[Any], float]]":
    """Each gets its number as its `pts`, by which its frame is known again."""
    origin, latest, tick = None, 0.0, float(video.stream.time_base or 0)
    for number, packet in enumerate(video.packets()):
        if packet.stream is not video.stream:
            raise NeedsEveryFrameError  # another has taken over, and needs its own decoder
        stamp = packet.dts if _is_unstamped(video) else packet.pts
        if video.raw_rate:
            time = number / video.raw_rate
        elif stamp is None:
            raise NeedsEveryFrameError
        else:
            time = stamp * tick
        if packet.is_keyframe and origin is None:
            # An edit list hides the frames before zero.
            origin = 0.0 if packet.is_discard else time
        if _HOLE in bytes(packet).rstrip(b"\0") and video.stream.codec_context.name != "rawvideo":
            raise NeedsEveryFrameError
        if origin is not None:
            packet.pts, packet.dts, time = number, None, time - origin
            if time >= latest and not packet.is_discard:
                latest, video.end = time, time + video.frame_length
            yield packet, time


def _is_unstamped(video: Video) -> bool:
    """Then packets have times in decoding order, and nothing says when each is shown."""
    return bool(video.raw_rate) or video.container.format.name == "avi"


class Decoder:
    """For one thread at a time. It opens the file only for the codec's settings."""

    def __init__(self, video: Video) -> None:
        self._video = video.reopened()
        self._codec = self._video.stream.codec_context
        if min(self._codec.width, self._codec.height) >= _LARGE:
            # Deblocking takes a fifth of the time, and shrinking so far hides the blocks anyway.
            self._codec.options = {"skip_loop_filter": "all"}
        self._by_rank = _is_unstamped(self._video) and self._codec.has_b_frames

    def close(self) -> None:
        self._video.__exit__()

    def frames(self, stretch: Gop, moments: Sequence[float]) -> Iterator[Frame]:
        """What is on screen at each of these rising times. Nothing is decoded until it is taken."""
        shown = sorted(
            (time, index) for index, time in enumerate(stretch.times) if time >= stretch.start
        )
        keys = [each for each in shown if stretch.packets[each[1]].is_keyframe]

        def last_by(moment: float, among: list[tuple[float, int]]) -> int:
            return among[max(bisect.bisect(among, (moment + 1e-6,)) - 1, 0)][1]

        for key, group in itertools.groupby(moments, lambda moment: last_by(moment, keys)):
            wanted = [(moment, last_by(moment, shown)) for moment in group]
            decoded, time = self._decoded(stretch, key, {index for _, index in wanted}), -math.inf
            for moment, index in wanted:
                while time < stretch.times[index]:
                    time, picture = next(decoded, (math.inf, None))
                if picture is None:
                    raise NeedsEveryFrameError
                yield self._video.frame(picture, moment)

    def _decoded(
        self, stretch: Gop, key: int, wanted: set[int]
    ) -> Iterator[tuple[float, av.VideoFrame | None]]:
        """From that key frame on, less the unwanted frames that no other leans on."""
        by_rank = self._by_rank and wanted != {key}
        last = len(stretch.packets) - 1 if by_rank else max(wanted)
        time_of = {
            packet.pts: time for packet, time in zip(stretch.packets, stretch.times, strict=True)
        }
        ranked = iter(stretch.times[key:])
        self._codec.flush_buffers()
        for index in [*range(key, last + 1), None]:
            self._codec.skip_frame = "DEFAULT" if by_rank or index in wanted else "NONREF"
            try:
                pictures = self._codec.decode(None if index is None else stretch.packets[index])
            except av.FFmpegError as error:
                raise NeedsEveryFrameError from error
            for picture in pictures:
                # Half of an interlaced key frame may lie in the next packet.
                if picture.is_corrupt or picture.interlaced_frame or picture.pts not in time_of:
                    raise NeedsEveryFrameError
                yield next(ranked, math.inf) if by_rank else time_of[picture.pts], picture


class Decoders:
    """As many as there are threads at work."""

    def __init__(self, video: Video) -> None:
        self._video = video
        self._idle: list[Decoder] = []

    @contextmanager
    def one(self) -> Iterator[Decoder]:
        try:
            decoder = self._idle.pop()
        except IndexError:
            decoder = Decoder(self._video)
        try:
            yield decoder
        finally:
            self._idle.append(decoder)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
