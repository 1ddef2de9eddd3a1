"""One continuous clock for a file's picture and sound, however its own timestamps jump."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import av

Packet: TypeAlias = "av.Packet[Any]"

_DISCONTINUOUS = 0x200  # FFmpeg's AVFMT_TS_DISCONT
# Set by reasoning, and checked on the joined recordings that the tests make.
_JITTER = 0.2  # seconds by which decoding times may step back without a jump
_REORDERING = 1.0  # seconds by which a frame may be decoded before it is shown
_LONGEST_PAUSE = 10.0  # seconds without picture or sound; FFmpeg's own dts_delta_threshold
_LONGEST_PAUSE_AT_A_JOIN = 1.0
NEAR_A_JOIN = 3  # packets within which FFmpeg flags the break in a transport stream's counter
_MOST_WAITING = 500  # packets of sound, about ten seconds


def is_picture(packet: Packet) -> bool:
    """Say whether a packet belongs to a video track."""
    return isinstance(packet.stream, av.VideoStream)


def time_of(packet: Packet) -> float | None:
    """Return when a packet is shown, in seconds, or None if it does not say."""
    return None if packet.pts is None else seconds(packet, packet.pts)


def seconds(packet: Packet, ticks: int | None) -> float:
    """Convert a packet's timestamp or duration to seconds. None counts as 0."""
    return (ticks or 0) * float(packet.time_base)


class Clock:
    """Moves timestamps so that a recording which was joined on follows the one before it.

    The picture sets the offset, and the sound takes the same one, so the two stay in step.

    Attributes:
        may_jump: whether the file's format allows jumps, as a transport stream does. In the others,
            a gap is a frame that is held.
        joins: how often the picture has jumped to a key frame so far.
        skipped: seconds left out at joins that could also be places where data was lost.
    """

    def __init__(self, format: av.ContainerFormat) -> None:
        self.may_jump = bool(format.flags & _DISCONTINUOUS)
        self._longest_pause = _LONGEST_PAUSE if self.may_jump else math.inf
        self._longest_step_back = _JITTER if self.may_jump else _REORDERING
        # A program stream stamps only some frames. FFmpeg guesses the rest, also across a jump.
        self._has_guesses = format.name == "mpeg"
        self.joins, self.skipped = 0, 0.0
        self._since_flagged = math.inf  # packets
        self._offset = self._sound_offset = self._interval = 0.0
        # On the continuous clock: the latest decoding time of each, and when the picture ends.
        self._picture: float | None = None
        self._sound: float | None = None
        self._picture_end = -math.inf

    def continuous(self, packets: Iterable[Packet]) -> Iterator[Packet]:
        """Yield the packets of one picture and one sound track, with their timestamps moved."""
        waiting: deque[Packet] = deque()  # sound that has jumped before the picture did
        for packet in packets:
            if is_picture(packet):
                self._move_picture(packet)
                yield packet
            else:
                waiting.append(packet)
            while waiting and self._move_sound(waiting[0], len(waiting) > _MOST_WAITING):
                yield waiting.popleft()
        for packet in waiting:
            self._move_sound(packet, alone=True)
            yield packet

    def _move_picture(self, packet: Packet) -> None:
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is None or packet.is_discard:  # what an edit list hides overlaps what it shows
            _move(packet, self._offset)
            return
        self._since_flagged = 0 if packet.is_corrupt else self._since_flagged + 1
        shown, length = seconds(packet, stamp), seconds(packet, packet.duration)
        if packet.dts is not None:
            decoded = seconds(packet, packet.dts)
            if self._has_guesses and not 0 <= shown - decoded < _REORDERING + 4 * length:
                shown, packet.pts = decoded + length, packet.dts + (packet.duration or 0)
            if self._picture is not None:
                interval = decoded + self._offset - self._picture
                pause = decoded + self._offset - max(self._picture, self._sound or -math.inf)
                seems_joined = packet.is_keyframe and self._since_flagged <= NEAR_A_JOIN
                longest = _LONGEST_PAUSE_AT_A_JOIN if seems_joined else self._longest_pause
                # The frames of a time-lapse are all far apart.
                longest = max(longest, 2 * self._interval, 2 * length)
                self._interval = interval
                if interval < -self._longest_step_back or pause > longest:
                    self._offset = self._picture_end - shown
                    self.joins += packet.is_keyframe
                    self.skipped += pause if 0 < pause <= _LONGEST_PAUSE else 0
            self._picture = decoded + self._offset
        self._picture_end = max(self._picture_end, shown + self._offset + length)
        _move(packet, self._offset)

    def _move_sound(self, packet: Packet, alone: bool) -> bool:
        """False if it fits nowhere yet. `alone`: the picture has not followed, so do not wait."""
        if (time := time_of(packet)) is None:
            return True
        last, length = self._sound, seconds(packet, packet.duration)
        if last is None or not -_JITTER < time + self._sound_offset - last < 1:
            moved = time + self._offset
            # If it is far ahead of the picture, that may be about to jump too.
            ahead = 0 if self._picture is None or not self.may_jump else moved - self._picture
            is_near = -_LONGEST_PAUSE < ahead < _LONGEST_PAUSE_AT_A_JOIN
            # The sound before a join may last a little longer than its picture.
            overlap = _JITTER if self._offset == self._sound_offset else _LONGEST_PAUSE
            if is_near and (last is None or moved > last - overlap):
                self._sound_offset = self._offset
            elif alone:
                self._sound_offset = self._offset if last is None else last - time
            else:
                return False
        self._sound = time + self._sound_offset + length
        _move(packet, self._sound_offset)
        return True


def _move(packet: Packet, offset: float) -> None:
    if offset:
        ticks = round(offset / packet.time_base)
        packet.pts = None if packet.pts is None else packet.pts + ticks
        packet.dts = None if packet.dts is None else packet.dts + ticks
