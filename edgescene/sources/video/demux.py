"""A video file's picture and sound as packets, followed across tracks and joined recordings."""

import os
from collections.abc import Callable, Iterator
from io import BufferedReader
from pathlib import Path

import av

from edgescene.errors import InputError
from edgescene.sources.video.clock import NEAR_A_JOIN, Clock, Packet, is_picture, seconds
from edgescene.sources.video.container import (
    default_stream,
    open_container,
    picture_stream,
    picture_streams,
)
from edgescene.sources.video.mpegts import Part
from edgescene.sources.video.tracks import follow_track

# Formats in which a stream may begin anywhere. PyAV drops one that it did not find on opening.
_OPEN_ENDED = ("asf", "flv", "mpeg", "ogg")
_MOST_UNUSED = 2**14  # bytes after the last packet, or a tenth of the file; set by eye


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
            self.container = open_container(self._part, path)
        self.stream = picture_stream(self.container, path, track)
        self.clock = Clock(self.container.format)
        self.read_until = 0.0
        self._is_unreadable = False
        # By the number of the picture's packet.
        self._count = 0
        self._joins: list[int] = []
        self._flagged: list[int] = []

    def close(self) -> None:
        """Close the container. The file stays open."""
        self.container.close()

    def share_read(self) -> float:
        """Return the share read, from 0 to 1. It goes by bytes, as some files state no length."""
        position = self._part.position if self._part else self._file.raw.tell()
        return position / self._size

    def is_damaged(self) -> bool:
        """Say whether damage has been met so far."""
        # A join breaks a transport stream's packet counter too, but loses nothing.
        return self._is_unreadable or any(
            all(abs(number - join) > NEAR_A_JOIN for join in self._joins)
            for number in self._flagged
        )

    def packets(self) -> Iterator[Packet]:
        """Yield the packets of the picture and the default sound track, on a continuous clock."""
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
        yield from self._of_part(self.container, self.stream)
        while self._part and self._part.position < self._size:
            start = self._part.position
            self._part = Part(self._file.fileno(), start)
            try:
                container = open_container(self._part, self._path)
                stream = picture_stream(container, self._path, self._track)
            except InputError:
                self._is_unreadable = True
                while self._part.read(2**20):
                    pass
            else:
                self._joins.append(self._count)
                yield from self._of_part(container, stream)
            if self._part.position == start:
                return

    def _of_part(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> Iterator[Packet]:
        numbers = {
            track.index: number for number, track in enumerate(picture_streams(container), 1)
        }
        sounds = [sound for sound in container.streams.audio if sound.codec_context]
        wanted = {*numbers, default_stream(sounds).index if sounds else None}

        def leave_out(index: int) -> None:
            self._note(
                f"video track {numbers[index]} of {len(numbers)} is left out;"
                f" --track {numbers[index]} reads it"
            )

        packets = (packet for packet in self._demuxed(container) if packet.stream_index in wanted)
        others = set() if self._track else set(numbers) - {stream.index}
        return follow_track(packets, stream.index, others, leave_out)

    def _demuxed(self, container: av.container.InputContainer) -> Iterator[Packet]:
        used = 0  # bytes
        try:
            # The stated length covers sound too, so every stream counts towards it.
            for packet in container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None:
                    until = seconds(packet, stamp + (packet.duration or 0))
                    self.read_until = max(self.read_until, until)
                if packet.size:
                    used = used if packet.is_discard else max(used, (packet.pos or 0) + packet.size)
                    yield packet
        except av.FFmpegError:
            self._is_unreadable = True
        if self._has_unread_recording(container.format.name, used):
            self._note(
                f"its last {1 - used / self._size:.0%} is left out, as it is another stream or"
                " padding; if recordings were joined, classify each by itself"
            )

    def _has_unread_recording(self, format: str, used: int) -> bool:
        """Whether another recording may follow the `used` bytes, which FFmpeg passes in silence."""
        if "mp4" in format:
            # Each recording has one index. Anything else at the end is a maker's own data.
            return any(start >= used for start in _mp4_indexes(self._file.fileno())[1:])
        return format in _OPEN_ENDED and self._size - used > max(_MOST_UNUSED, self._size / 10)


def _mp4_indexes(descriptor: int) -> list[int]:
    """The offsets of a file's top-level `moov` boxes (ISO/IEC 14496-12, 4.2)."""
    offsets, start, end = [], 0, os.fstat(descriptor).st_size
    while start < end:
        header = os.pread(descriptor, 16, start)
        if header[4:8] == b"moov":
            offsets.append(start)
        size = int.from_bytes(header[8:] if header[:4] == b"\0\0\0\1" else header[:4])
        start += size if size >= 8 else end  # a size of 0 reaches to the end
    return offsets
