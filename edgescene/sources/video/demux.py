"""A video file's picture and sound as packets, followed across tracks and joined recordings."""

import os
from collections.abc import Callable, Iterator
from io import BufferedReader
from pathlib import Path

import av

from edgescene.errors import InputError
from edgescene.sources.video.clock import NEAR_A_JOIN, Clock, Packet, is_picture
from edgescene.sources.video.container import (
    default_stream,
    open_container,
    open_part,
    picture_stream,
    picture_streams,
)
from edgescene.sources.video.mpegts import Part
from edgescene.sources.video.tracks import followed

# Formats in which a stream may begin anywhere. PyAV drops one that it did not find on opening.
_OPEN_ENDED = ("flv", "mpeg", "ogg")
_MOST_UNUSED = 2**14  # bytes after the last packet, or a tenth of the file if that is more


class Demuxer:
    """Reads a file once, from start to end.

    Args:
        track: the number of a video track, from 1. Without it the default one is read, and after
            that any that takes over from it.
        note: called with a message about a video track or a gap that is left out.

    Attributes:
        container, stream: those that the picture begins in.
        clock: that the packets are put on.
        read_until: the latest time in any stream, on the file's own clock.
    """

    def __init__(
        self,
        file: BufferedReader,
        path: Path,
        track: int | None,
        note: Callable[[str], None],
    ) -> None:
        self._file, self._path, self._track, self._note = file, path, track, note
        self._size = os.fstat(file.fileno()).st_size
        self._part: Part | None = None
        self.container = open_container(file, path)
        if self.container.format.name == "mpegts":
            self.container.close()
            self._part = Part(file.fileno())
            self.container = open_part(self._part, path)
        self.stream = picture_stream(self.container, path, track)
        self.clock = Clock(self.container.format)
        self.read_until = 0.0
        self._is_unreadable = False
        # By the number of the picture's packet.
        self._count = 0
        self._joins: list[int] = []
        self._flagged: list[int] = []

    def close(self) -> None:
        self.container.close()

    def share_read(self) -> float:
        """From 0 to 1, by bytes, since not every file states its length."""
        position = self._part.position if self._part else self._file.raw.tell()
        return position / self._size

    def is_damaged(self) -> bool:
        """So far. A join breaks a transport stream's packet counter too, but loses nothing."""
        return self._is_unreadable or any(
            all(abs(number - join) > NEAR_A_JOIN for join in self._joins)
            for number in self._flagged
        )

    def packets(self) -> Iterator[Packet]:
        """Those of the picture and of the default sound track, on one continuous clock."""
        joins = 0
        for packet in self.clock.continuous(self._of_all_parts()):
            if is_picture(packet):
                self._count += 1
                if packet.is_corrupt:
                    self._flagged.append(self._count)
                if joins < (joins := self.clock.joins):
                    self._joins.append(self._count)
            yield packet
        if self.clock.skipped:
            self._note(
                f"its clock skips {self.clock.skipped:.1f} s where recordings were joined or a part"
                " was lost; times count on without that"
            )

    def _of_all_parts(self) -> Iterator[Packet]:
        yield from self._followed(self.container, self.stream)
        while self._part and self._part.position < self._size:
            start = self._part.position
            self._part = Part(self._file.fileno(), start)
            try:
                container = open_part(self._part, self._path)
                stream = picture_stream(container, self._path, self._track)
            except InputError:
                self._is_unreadable = True
                while self._part.read(2**20):
                    pass
            else:
                self._joins.append(self._count)
                yield from self._followed(container, stream)
            if self._part.position == start:
                return

    def _followed(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[Packet]:
        numbers = {each.index: number for number, each in enumerate(picture_streams(container), 1)}
        sounds = [each for each in container.streams.audio if each.codec_context]
        wanted = {*numbers, default_stream(sounds).index if sounds else None}

        def leave_out(index: int) -> None:
            self._note(
                f"video track {numbers[index]} of {len(numbers)} is left out;"
                f" --track {numbers[index]} reads it"
            )

        packets = (each for each in self._demuxed(container) if each.stream_index in wanted)
        others = set() if self._track else set(numbers) - {stream.index}
        return followed(packets, stream.index, others, leave_out)

    def _demuxed(self, container: av.container.InputContainer) -> Iterator[Packet]:
        used = 0  # bytes
        try:
            # The stated length covers sound too, so every stream counts towards it.
            for packet in container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    until = float((stamp + (packet.duration or 0)) * packet.time_base)
                    self.read_until = max(self.read_until, until)
                if packet.size:
                    used = max(used, (packet.pos or 0) + packet.size)
                    yield packet
        except av.FFmpegError:
            self._is_unreadable = True
        unused = self._size - used
        if container.format.name in _OPEN_ENDED and unused > max(_MOST_UNUSED, self._size / 10):
            self._note(
                f"its last {unused / self._size:.0%} is left out, as it is another stream or"
                " padding; if recordings were joined, classify each by itself"
            )
