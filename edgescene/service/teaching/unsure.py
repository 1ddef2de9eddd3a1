"""Choosing the frames that are worth a person's look: unsure, varied, and from all hours."""

import math
from collections import defaultdict
from pathlib import PurePosixPath

from edgescene.core.mount import Mount
from edgescene.model.prediction import UNKNOWN
from edgescene.model.tracker import Reading
from edgescene.normalize.similarity import Deduplicator
from edgescene.service.teaching.library import Sizes

MOST_KEPT = 240
_SURE = 0.8  # confidence
# Within each hour the gap doubles with every frame kept, so an hour gives ten at most.
_FIRST_GAP = 4.0  # seconds
_LOOK = 1.0  # seconds between comparisons with the frames that were kept


def is_unsure(reading: Reading) -> bool:
    """Say whether a frame's own label is unknown, weak, or not the steady scene's."""
    own = reading.prediction
    return bool(
        own and (own.label == UNKNOWN or own.confidence < _SURE or own.label != reading.label)
    )


class UnsureSampler:
    """Thins a camera's unsure frames to a few an hour, with no two alike in a day."""

    def __init__(self) -> None:
        self._seen, self._day, self._hour = Deduplicator(), -1, -1
        self._gap, self._due = _FIRST_GAP, -math.inf

    def takes(self, reading: Reading, mount: Mount) -> bool:
        """Say whether to keep a frame, of which the model sees what `mount` leaves."""
        day, hour = reading.time.toordinal(), reading.time.hour
        if (day, hour) != (self._day, self._hour):
            self._seen = self._seen if day == self._day else Deduplicator()
            self._day, self._hour, self._gap, self._due = day, hour, _FIRST_GAP, -math.inf
        if reading.frame is None or reading.frame.time < self._due:
            return False
        is_new = self._seen.add(mount.apply(reading.frame)) == "new"
        self._due = reading.frame.time + (self._gap if is_new else _LOOK)
        self._gap *= 2 if is_new else 1
        return is_new


def surplus(kept: Sizes, room: float) -> list[str]:
    """Return the frames to drop so that one more fits, and the rest take at most `room` bytes.

    The oldest of the fullest hour of the day goes first, so that a rare hour stays represented.
    """
    by_hour: dict[str, list[str]] = defaultdict(list)
    for name in sorted(kept):
        by_hour[PurePosixPath(name).name[:2]].append(name)
    dropped: list[str] = []
    size = sum(kept.values())
    while len(dropped) < len(kept) and (len(kept) - len(dropped) >= MOST_KEPT or size > room):
        dropped.append(max(by_hour.values(), key=len).pop(0))
        size -= kept[dropped[-1]]
    return dropped
