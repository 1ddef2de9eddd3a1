"""The packets of a live stream, between the network and a decoder that may be too slow."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import av

MOST_LAG = 1.0  # seconds that a packet may have waited when the next key frame comes
_MOST_BYTES = 64_000_000


class Received(NamedTuple):
    """A packet, with the time of its arrival and whether those before it were dropped."""

    packet: "av.Packet[Any]"
    time: float
    after_skip: bool


class Backlog:
    """Reads packets in a thread as they come. Left in the socket, they would age unnoticed.

    A decoder can only start at a key frame, so that is where a late one skips to.
    """

    def __init__(self, packets: "Iterator[av.Packet[Any]]") -> None:
        self._waiting: deque[Received] = deque()
        self._changed = threading.Condition()
        self._bytes, self._is_over = 0, False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._receive, args=[packets], daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._end()
        self._thread.join()  # its source must not be closed in the middle of a read

    def __iter__(self) -> Iterator[Received]:
        """After the last packet, it raises whatever ended the stream."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_over)
                if not self._waiting:
                    break
                received = self._waiting.popleft()
                self._bytes -= received.packet.size
                self._changed.notify_all()
            yield received
        if self._failure:
            try:
                raise self._failure
            finally:
                self._failure = None  # or its traceback would tie the frames into a cycle

    def _receive(self, packets: "Iterator[av.Packet[Any]]") -> None:
        try:
            for packet in packets:
                self._put(packet, time.monotonic())
                if self._is_over:
                    break
        except Exception as error:
            self._failure = error
        finally:
            self._end()

    def _put(self, packet: "av.Packet[Any]", now: float) -> None:
        with self._changed:
            lag = now - self._waiting[0].time if self._waiting else 0
            if skips := packet.is_keyframe and lag > MOST_LAG:
                self._waiting.clear()
                self._bytes = 0
            self._changed.wait_for(lambda: self._bytes < _MOST_BYTES or self._is_over)
            self._waiting.append(Received(packet, now, skips))
            self._bytes += packet.size
            self._changed.notify_all()

    def _end(self) -> None:
        with self._changed:
            self._is_over = True
            self._changed.notify_all()
