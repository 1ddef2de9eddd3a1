"""An MPEG transport stream as parts, each with one set of streams.

Joined recordings may differ in codec or stream numbers. PyAV knows only the streams that it found
on opening and drops the rest, so each part is opened as if it were a file (ISO/IEC 13818-1, 2.4.4).
"""

import os
import re
from collections.abc import Iterator

_BLOCK = 2**18  # bytes
_PACKET = 188
# A packet that starts a table or a frame, and then the next one; camcorders put 4 bytes between.
_UNIT_START = re.compile(rb"\x47(?=[\x40-\x5f].{186}(?:.{4})?\x47)", re.DOTALL)
_ASSOCIATION, _MAP = 0, 2  # table_id of the PAT, which lists programs, and of a program's PMT


class Part:
    """A file to read from `start`, which ends where the streams change."""

    def __init__(self, descriptor: int, start: int = 0) -> None:
        self._descriptor, self._checked = descriptor, _checked_offsets(descriptor, start)
        self.position = self._limit = start
        self._is_whole = False

    def read(self, size: int) -> bytes:
        """Return up to `size` more bytes."""
        while self.position >= self._limit and not self._is_whole:
            self._limit, self._is_whole = next(self._checked)
        data = os.pread(self._descriptor, min(size, self._limit - self.position), self.position)
        self.position += len(data)
        return data


def _checked_offsets(descriptor: int, start: int) -> Iterator[tuple[int, bool]]:
    """Rising offsets up to which the streams stay the same, and whether the part ends there."""
    known: dict[int, object] = {}  # for each PID with a table, what that lists
    maps: set[int] = set()
    first = latest = start  # offsets of PATs; the next part must begin with one
    for offset, pid, packet in _unit_starts(descriptor, start):
        if pid == 0 and (body := _section(packet, _ASSOCIATION)):
            latest, maps = offset, _map_pids(body)
            first = first if known else latest
            yield latest, known.setdefault(pid, maps) != maps
        elif pid in maps and (body := _section(packet, _MAP)):
            streams = _streams(body)
            if known.setdefault(pid, streams) != streams:
                if latest == first:
                    break  # several programs share this PID, so its tables always differ
                yield latest, True
    yield os.fstat(descriptor).st_size, True


def _unit_starts(descriptor: int, start: int) -> Iterator[tuple[int, int, bytes]]:
    while block := os.pread(descriptor, _BLOCK + _PACKET + 4, start):
        for found in _UNIT_START.finditer(block):
            if (at := found.start()) < _BLOCK:
                packet = block[at : at + _PACKET]
                yield start + at, _number(packet, 1, 13), packet
        start += _BLOCK


def _section(packet: bytes, table: int) -> bytes | None:
    """What follows the section's header, less its checksum, if the packet starts such a table."""
    payload = packet[5 + packet[4] :] if packet[3] & 0x20 else packet[4:]  # after any stuffing
    section = payload[1 + payload[0] :] if payload else b""
    if len(section) < 12 or section[0] != table or section[1] & 0xFC != 0xB0 or section[6]:
        return None
    return section[8 : _number(section, 1, 12) - 1]


def _map_pids(body: bytes) -> set[int]:
    return {_number(body, at + 2, 13) for at in range(0, len(body) - 3, 4)}


def _streams(body: bytes) -> set[tuple[int, int]]:
    """The type and PID of each stream in a PMT."""
    streams, at = set(), 4 + _number(body, 2, 12)
    while at + 5 <= len(body):
        streams.add((body[at], _number(body, at + 1, 13)))
        at += 5 + _number(body, at + 3, 12)
    return streams


def _number(data: bytes, at: int, bits: int) -> int:
    return int.from_bytes(data[at : at + 2]) & ((1 << bits) - 1)
