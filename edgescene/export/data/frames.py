"""The frames that sources contribute. All the rows of one video share one pass over it."""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NoReturn

from edgescene.core.frame import Frame
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.errors import InputError
from edgescene.export.data.dataset import Skip
from edgescene.export.data.source import Source
from edgescene.normalize.similarity import Deduplicator
from edgescene.sources.discovery import is_still
from edgescene.sources.loading import DETAIL, read_enough
from edgescene.sources.video.reader import Video

_RATE = 2.0  # frames a second
_FEWEST, _MOST = 10, 300  # samples that the rate is fitted to, in a short and a long video
_ALWAYS_KEPT = 3  # so that a camera that never moves can still be taught


def frames_of(source: Source, mount: Mount = NO_MOUNT, detail: int = DETAIL) -> Iterator[Frame]:
    """Yield a picture itself, or a video's samples that are neither blank nor duplicates."""
    return (frame for _, frame in frames_of_file([source], mount, _raise, detail))


def frames_of_file(
    sources: Sequence[Source], mount: Mount, skip: Skip, detail: int = DETAIL
) -> Iterator[tuple[Source, Frame]]:
    """Yield what `frames_of` gives for each of one file's sources, in the video's order.

    A source whose times lie beyond the video's end goes to `skip`.
    """
    if is_still(sources[0].path):
        frame = read_enough(sources[0].path, mount, detail)
        yield from ((source, frame) for source in sources)
        return
    with sources[0].open_video() as video:
        length = video.true_length() or math.inf
        selections = {source: _Selection(mount) for source in sources if source.fits(length)}
        for source in sources:
            if source not in selections:
                skip(source.beyond_the_end(length))
        for source, sample in _samples(video, length, list(selections)):
            if sample is not None:
                if selections[source].keeps(sample):
                    yield source, sample
            elif (selection := selections.pop(source)).is_empty:
                skip(source.beyond_the_end(video.end))
            else:
                yield from ((source, blank) for blank in selection.blanks)


class _Selection:
    """Chooses among the samples of one source, by what the mount leaves of them.

    Attributes:
        blanks: held back until the end. If all samples are blank, they show a dark room and not a
            fade between shots, and so they count.
    """

    def __init__(self, mount: Mount) -> None:
        self._mount, self._distinct, self._kept = mount, Deduplicator(), 0
        self.blanks: list[Frame] = []

    @property
    def is_empty(self) -> bool:
        return not (self._kept or self.blanks)

    def keeps(self, frame: Frame) -> bool:
        kind = self._distinct.add(self._mount.apply(frame))
        if kind == "blank":
            if not self._kept and len(self.blanks) < _ALWAYS_KEPT:
                self.blanks.append(frame)
            return False
        if kind == "duplicate" and self._kept >= _ALWAYS_KEPT:
            return False
        self._kept, self.blanks = self._kept + 1, []
        return True


def _samples(
    video: Video, length: float, sources: list[Source]
) -> Iterator[tuple[Source, Frame | None]]:
    """Each source's samples, and then None. Decoding stops when the last source has ended."""
    if not sources:
        return
    unfinished = dict.fromkeys(sources)
    schedule, ahead = itertools.tee(
        heapq.merge(*(zip(_times(row, length), itertools.repeat(row)) for row in sources))
    )
    frames = video.on_screen(moment for moment, _ in ahead)
    for frame, (moment, source) in zip(frames, schedule, strict=False):
        if moment < source.end:
            yield source, frame
            continue
        yield source, None
        del unfinished[source]
        if not unfinished:
            return
    yield from ((source, None) for source in unfinished)


def _times(source: Source, length: float) -> Iterator[float]:
    """The times to sample, and last its end."""
    span, rate = min(source.end, length) - source.start, _RATE
    if span < math.inf:
        rate = min(max(_RATE, _FEWEST / span), _MOST / span)
    # At a row's very start, the frame on screen may still be the last of the scene before.
    steps = itertools.count(0.5 if source.start else 0.0)
    moments = (source.start + step / rate + 1e-6 for step in steps)
    yield from itertools.takewhile(lambda moment: moment < source.end, moments)
    yield source.end


def _raise(error: InputError) -> NoReturn:
    raise error
