"""Which of a file's video tracks to follow."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from edgescene.sources.video.clock import Packet, is_picture, time_of

# Set by reasoning, and checked on the files with two tracks that the tests make.
_MOST_WAITING = 250  # packets of a new track, before it counts as having taken over
# A demuxer holds back the last packets of the old track, and frames are stored out of order.
_OVERLAP_PACKETS, _OVERLAP_SECONDS = 16, 0.5


def follow_track(
    packets: Iterable[Packet], current: int, others: set[int], leave_out: Callable[[int], None]
) -> Iterator[Packet]:
    """Yield the packets of the `current` track, of any of `others` that takes over, and of sound.

    Tracks are stream indices. `leave_out` is called with each one that runs beside the current one.
    """
    others, shown = set(others), {current}
    waiting: defaultdict[int, list[Packet]] = defaultdict(list)
    overlap: Counter[int] = Counter()  # the current track's packets since another began to wait
    first, last = math.inf, -math.inf  # times of the current track

    def decide(index: int) -> list[Packet]:
        nonlocal current, last
        held = waiting.pop(index)
        begins = time_of(held[0])
        others.remove(index)
        if overlap.pop(index, 0) > _OVERLAP_PACKETS or not (
            begins is not None and begins > max(first, last - _OVERLAP_SECONDS)
        ):
            if index not in shown:  # else it is only a last packet, which came late
                leave_out(index)
            return []
        others.add(current)
        shown.add(index)
        current, last = index, max(time_of(packet) or last for packet in held)
        return held

    for packet in packets:
        index = packet.stream_index
        if index == current:
            if (time := time_of(packet)) is not None:
                first, last = min(first, time), max(last, time)
            overlap.update(waiting.keys())
        if index == current or not is_picture(packet):
            yield packet
        elif index in others:
            waiting[index].append(packet)
        for other in list(waiting):
            if overlap[other] > _OVERLAP_PACKETS or len(waiting[other]) > _MOST_WAITING:
                yield from decide(other)
    for other in list(waiting):
        yield from decide(other)
