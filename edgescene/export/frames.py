"""The frames that a source contributes."""

import math
from collections.abc import Iterator

from edgescene.errors import InputError
from edgescene.export.dataset import Source
from edgescene.normalize.detail import read_enough
from edgescene.normalize.likeness import Collection, shows_nothing, thumbnail
from edgescene.normalize.mount import NO_MOUNT, Mount
from edgescene.sources.files import is_still
from edgescene.sources.frame import Frame
from edgescene.sources.video import Video

_RATE = 2.0  # frames a second
_FEWEST, _MOST = 10, 300  # samples that the rate is fitted to, in a short and a long video
_ALWAYS_KEPT = 3  # so that a camera that never moves can still be taught


def frames_of(source: Source, mount: Mount = NO_MOUNT) -> Iterator[Frame]:
    """A picture itself. Of a video, samples that are neither blank nor like an earlier one."""
    if is_still(source.path):
        yield read_enough(source.path, mount)
        return
    distinct, kept = Collection(), 0
    blanks: list[Frame] = []
    for frame in _samples(source):
        small = thumbnail(frame)
        if shows_nothing(frame, small):
            blanks = [*blanks, frame][:_ALWAYS_KEPT]
        elif distinct.admits(small) or kept < _ALWAYS_KEPT:
            kept += 1
            yield frame
    if not kept:
        yield from blanks  # it is of a dark room, and not a fade between shots


def _samples(source: Source) -> Iterator[Frame]:
    with Video(source.path, threads=1) as video:
        length = video.length or math.inf
        # A spreadsheet turns 1:30 into 01:30:00, which then lies far beyond the end.
        if source.start >= length or 1.5 * length + 2 < source.end < math.inf:
            raise _beyond_the_end(source, length)
        span, rate = min(source.end, length) - source.start, _RATE
        if span < math.inf:
            rate = min(max(_RATE, _FEWEST / span), _MOST / span)
        for frame in video.samples(rate):
            if frame.time >= source.end:
                return
            if frame.time >= source.start:
                yield frame
        if source.start >= video.end:
            raise _beyond_the_end(source, video.end)


def _beyond_the_end(source: Source, length: float) -> InputError:
    times = f"from {source.start:g} s" + (f" to {source.end:g} s" if source.end < math.inf else "")
    return InputError(
        f"{source.path}: lasts {length:.1f} s, but {source.label!r} is to run {times}; write the"
        " times in seconds"
    )
