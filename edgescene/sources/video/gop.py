"""A video as groups of pictures (GOPs), of which only the frames that are asked for are decoded."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import av

from edgescene.core.frame import Frame
from edgescene.sources.video.clock import Packet
from edgescene.sources.video.reader import Video

_LARGE = 1000  # pixels along the shorter side, so 1080p and above
_LARGEST_GOP = 200_000_000  # bytes, which are held in memory
# No encoder leaves this in the middle of a packet, but a failed copy or a bad sector does.
_HOLE = bytes(64)


class NeedsEveryFrameError(Exception):
    """Parts of this video cannot be trusted to decode by themselves, or it seems damaged."""


@dataclass
class Gop:
    """A group of pictures: the packets from one key frame up to a later one.

    Attributes:
        packets: in decoding order. Frames just before the next key frame may refer to it, and come
            after it, so those and it are included.
        times: when each packet is shown, in seconds since the video's first frame.
    """

    start: float
    end: float = math.inf
    packets: list[Packet] = field(default_factory=list)
    times: list[float] = field(default_factory=list)

    def add(self, packet: Packet, time: float) -> None:
        """Append the next packet in decoding order."""
        self.packets.append(packet)
        self.times.append(time)

    def intervals(self) -> list[tuple[float, float]]:
        """Return the times between which each of its frames is on screen."""
        times = sorted(time for time in self.times if self.start <= time < self.end)
        return list(itertools.pairwise([*times, self.end]))


def iter_gops(video: Video, shortest: float) -> Iterator[Gop]:
    """Yield a video's GOPs, merged so that all but the last take `shortest` seconds or more.

    Raises:
        NeedsEveryFrameError: at any point.
    """
    current = previous = None
    size = 0
    for packet, time in _numbered_packets(video):
        if packet.is_keyframe and (current is None or time - current.start > shortest - 0.02):
            if previous:
                yield previous
            previous, current, size = current, Gop(time), 0
        assert current  # the first packet is a key frame
        current.add(packet, time)
        if previous and time <= current.start:
            previous.end = current.start
            previous.add(packet, time)
        elif previous:
            yield previous
            previous = None
        if (size := size + packet.size) > _LARGEST_GOP:
            raise NeedsEveryFrameError
    if current is None:
        raise NeedsEveryFrameError
    if previous:
        yield previous
    current.end = video.end
    yield current


def _numbered_packets(video: Video) -> Iterator[tuple[Packet, float]]:
    """Each gets its number as its `pts`, by which its frame is known again."""
    is_compressed = video.stream.codec_context.name != "rawvideo"
    for number, (packet, time) in enumerate(video.timed_packets()):
        if time is None or (is_compressed and _HOLE in bytes(packet).rstrip(b"\0")):
            raise NeedsEveryFrameError
        packet.pts, packet.dts = number, None
        yield packet, time


class Decoder:
    """Decodes chosen frames of GOPs, for one thread. It opens the file for the codec's settings.

    Args:
        deblocks: false if the frames may be blocky, however small they are.
    """

    def __init__(self, video: Video, deblocks: bool = True) -> None:
        self._video = video.reopened()
        self._codec = self._video.stream.codec_context
        if not deblocks or min(self._codec.width, self._codec.height) >= _LARGE:
            # Deblocking takes a fifth of the time, and shrinking so far hides the blocks anyway.
            self._codec.options = {"skip_loop_filter": "all"}
        self._by_rank = video.lacks_presentation_times and self._codec.has_b_frames

    def close(self) -> None:
        """Close its copy of the video."""
        self._video.__exit__()

    def frames(self, gop: Gop, moments: Sequence[float]) -> Iterator[Frame]:
        """Yield what is on screen at each of these rising times, decoding only on demand."""
        shown = sorted((time, index) for index, time in enumerate(gop.times) if time >= gop.start)
        keys = [(time, index) for time, index in shown if gop.packets[index].is_keyframe]

        def last_by(moment: float, among: list[tuple[float, int]]) -> int:
            return among[max(bisect.bisect(among, (moment + 1e-6,)) - 1, 0)][1]

        for key, group in itertools.groupby(moments, lambda moment: last_by(moment, keys)):
            wanted = [(moment, last_by(moment, shown)) for moment in group]
            decoded, time = self._decoded(gop, key, {index for _, index in wanted}), -math.inf
            for moment, index in wanted:
                while time < gop.times[index]:
                    time, picture = next(decoded, (math.inf, None))
                if picture is None:
                    raise NeedsEveryFrameError
                yield self._video.frame(picture, moment)

    def reference_frames(self, gop: Gop, also: set[int]) -> Iterator[Frame]:
        """Yield the frames that others are predicted from, the last one, and these packets'."""
        own = [index for index, time in enumerate(gop.times) if gop.start <= time < gop.end]
        last_shown = max(own, key=gop.times.__getitem__, default=0)
        for time, picture in self._decoded(gop, 0, {last_shown, *own[-1:], *also}):
            if picture and gop.start <= time < gop.end:
                yield self._video.frame(picture, time)

    def _decoded(
        self, gop: Gop, key: int, wanted: set[int]
    ) -> Iterator[tuple[float, av.VideoFrame | None]]:
        """From that key frame on, less the unwanted frames that no other refers to."""
        by_rank = self._by_rank and wanted != {key}
        last = len(gop.packets) - 1 if by_rank else max(wanted)
        time_of = {packet.pts: time for packet, time in zip(gop.packets, gop.times, strict=True)}
        ranked = iter(gop.times[key:])
        self._codec.flush_buffers()
        for index in [*range(key, last + 1), None]:
            self._codec.skip_frame = "DEFAULT" if by_rank or index in wanted else "NONREF"
            try:
                pictures = self._codec.decode(None if index is None else gop.packets[index])
            except av.FFmpegError as error:
                raise NeedsEveryFrameError from error
            for picture in pictures:
                # Half of an interlaced key frame may lie in the next packet.
                if picture.is_corrupt or picture.interlaced_frame or picture.pts not in time_of:
                    raise NeedsEveryFrameError
                yield next(ranked, math.inf) if by_rank else time_of[picture.pts], picture


class DecoderPool:
    """Lends decoders, and makes as many as there are threads at work."""

    def __init__(self, video: Video, deblocks: bool = True) -> None:
        self._video, self._deblocks, self._idle = video, deblocks, list[Decoder]()

    @contextmanager
    def borrow(self) -> Iterator[Decoder]:
        """Lend a decoder for the length of a `with` block."""
        try:
            decoder = self._idle.pop()
        except IndexError:
            decoder = Decoder(self._video, self._deblocks)
        try:
            yield decoder
        finally:
            self._idle.append(decoder)

    def close(self) -> None:
        """Close the decoders, all of which must have been given back."""
        while self._idle:
            self._idle.pop().close()
