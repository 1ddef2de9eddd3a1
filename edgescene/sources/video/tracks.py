"""Which of a file's video tracks to follow."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from edgescene.sources.video.clock import Packet, is_picture

_MOST_WAITING = 250  # packets of a new track, before it counts as having taken over
# A demuxer holds back the last packets of the old track, and frames are stored out of order.
_OVERLAP_PACKETS, _OVERLAP_SECONDS = 16, 0.5


def followed(
    packets: Iterable[Packet], current: int, others: set[int], leave_out: Callable[[int], None]
) -> Iterator[Packet]:
    """The packets of the `current` track, of any of `others` that begins as it ends, and of sound.

    Tracks are stream indices. `leave_out` is called with each that runs beside the current one.
    """
    others, shown = set(others), {current}
    waiting: defaultdict[int, list[Packet]] = defaultdict(list)
    overlap: Counter[int] = Counter()  # the current track's packets since each began to wait
    first, last = math.inf, -math.inf  # times of the current track

    def decided(index: int) -> list[Packet]:
        nonlocal current, last
        held = waiting.pop(index)
        begins = _time(held[0])
        others.remove(index)
        if overlap.pop(index, 0) > _OVERLAP_PACKETS or not (
            begins is not None and begins > max(first, last - _OVERLAP_SECONDS)
        ):
            if index not in shown:  # else it is only a last packet, which came late
                leave_out(index)
            return []
        others.add(current)
        shown.add(index)
        current, last = index, max(_time(each) or last for each in held)
        return held

    for packet in packets:
        index = packet.stream_index
        if index == current:
            if (time := _time(packet)) is not None:
                first, last = min(first, time), max(last, time)
            overlap.update(waiting.keys())
        if index == current or not is_picture(packet):
            yield packet
        elif index in others:
            waiting[index].append(packet)
        for each in list(waiting):
            if overlap[each] > _OVERLAP_PACKETS or len(waiting[each]) > _MOST_WAITING:
                yield from decided(each)
    for each in list(waiting):
        yield from decided(each)


def _time(packet: Packet) -> float | None:
    return None if packet.pts is None else packet.pts * float(packet.time_base)
