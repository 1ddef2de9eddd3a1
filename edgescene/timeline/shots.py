"""Shot boundary detection: the hard cuts in a video, and its scenes divided at them."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial

import numpy as np

from edgescene.errors import IncompleteVideoError
from edgescene.sources.video.gop import Decoder, DecoderPool, Gop, NeedsEveryFrameError, iter_gops
from edgescene.sources.video.reader import Video
from edgescene.timeline.frame_difference import (
    MARGIN,
    NEIGHBOURS,
    Signature,
    Steps,
    difference,
    signature_of,
    stands_out,
    steps_between,
)
from edgescene.util.parallel import threaded

Progress = Callable[[float], None]
Signatures = Iterator[tuple[float, Signature]]  # each with its frame's time

# A frame that cannot be predicted takes so many times the bytes of any of so many packets beside
# it, among which is another reference frame. Set by reasoning; they decide only what is decoded.
_PEAK, _PACKETS = 1.5, 8
_NEAR = 0.26  # seconds; a scene's boundary lies within one step of the timeline of its cut


def find_cuts(
    video: Video,
    threads: int = 1,
    exhaustive: bool = False,
    progress: Progress = lambda share: None,
) -> list[float]:
    """Return the time of the first frame after each hard cut. A damaged video raises nothing.

    Unless `exhaustive`, frames are decoded only as far as it takes to rule out a cut or place it.
    """
    if not exhaustive:
        with suppress(NeedsEveryFrameError):
            return _cuts(_sparse_steps(video, threads, progress))
    with video.reopened(threads) as again:
        return _cuts(steps_between(_of_every_frame(again, progress)))


def divide(bounds: Sequence[float], cuts: Sequence[float]) -> list[tuple[int, float, float]]:
    """Divide the scenes between these times at the cuts, and move a time near a cut onto it.

    Returns:
        For each shot, the number of its scene, its start and its end.

    >>> divide([0, 4.0, 9], cuts=[1.2, 3.9])
    [(0, 0, 1.2), (0, 1.2, 3.9), (1, 3.9, 9)]
    """
    moved = list(bounds)
    for at, bound in enumerate(bounds[1:-1], 1):
        near = cuts[bisect.bisect(cuts, bound - _NEAR) : bisect.bisect(cuts, bound + _NEAR)]
        between = [cut for cut in near if moved[at - 1] < cut < moved[at + 1]]
        moved[at] = min(between, key=lambda cut: abs(cut - bound), default=bound)
    times = sorted({*moved, *(cut for cut in cuts if moved[0] < cut < moved[-1])})
    return [
        (bisect.bisect(moved, start) - 1, start, end) for start, end in itertools.pairwise(times)
    ]


def _cuts(steps: Steps) -> list[float]:
    return [float(time) for time in steps[stands_out(steps), 1]]


def _sparse_steps(video: Video, threads: int, progress: Progress) -> Steps:
    """Steps between reference frames, and between all frames around those that may hide a cut."""
    shown: list[float] = []

    def gops() -> Iterator[Gop]:
        for gop in iter_gops(video, 1):
            shown.extend(start for start, _ in gop.intervals() if start >= 0)
            progress(video.share_read())
            yield gop

    coarse = _steps_in(video, gops(), _of_reference_frames, threads)
    firsts, lasts = np.searchsorted(shown, coarse[:, :2]).T  # the numbers of their frames
    is_exact, is_redone = lasts - firsts == 1, np.zeros(len(coarse), bool)
    for at in np.flatnonzero(stands_out(coarse, 1, 1) & ~(stands_out(coarse) & is_exact)):
        start = np.searchsorted(lasts, firsts[at] - NEIGHBOURS, "right")
        is_redone[start : np.searchsorted(firsts, lasts[at] + NEIGHBOURS)] = True
    is_redone &= ~is_exact
    wanted = {
        time for at in np.flatnonzero(is_redone) for time in shown[firsts[at] : lasts[at] + 1]
    }
    if not wanted:
        return coarse
    with video.reopened() as again:
        fine = _steps_in(video, iter_gops(again, 1), partial(_of_wanted, wanted), threads)
    within = np.searchsorted(coarse[:, 0], fine[:, 0], "right") - 1
    steps = np.concatenate([coarse[~is_redone], fine[is_redone[within]]])
    return np.asarray(steps[steps[:, 0].argsort()])


def _steps_in(
    video: Video, gops: Iterable[Gop], decode: Callable[[Decoder, Gop], Signatures], threads: int
) -> Steps:
    decoders = DecoderPool(video, deblocks=False)

    def signatures(gop: Gop) -> list[tuple[float, Signature]]:
        with decoders.borrow() as decoder:
            return list(decode(decoder, gop))

    with closing(decoders), closing(threaded(signatures, gops, threads, 2 * threads)) as found:
        return steps_between(itertools.chain.from_iterable(found))


def _of_reference_frames(decoder: Decoder, gop: Gop) -> Signatures:
    """And of those near a large packet. Past those, it stops at one that is like the next GOP."""
    sizes = [each.size for each, time in zip(gop.packets, gop.times, strict=True) if time < gop.end]
    peaks, packets = _peaks(sizes), range(len(sizes))
    near = {at for peak in peaks if peak for at in packets[peak : peak + _PACKETS]}
    past_peaks = max((gop.times[at] for at in near), default=gop.start)
    # If not even the key frame is a peak, the packets' sizes say nothing.
    may_stop = 0 in peaks and gop.end in gop.times and past_peaks < gop.times[packets[-1]]
    following = signature_of(next(decoder.frames(gop, [gop.end]))) if may_stop else None
    for frame in decoder.reference_frames(gop, near):
        if frame.time < 0:  # an edit list hides it
            continue
        yield frame.time, (signature := signature_of(frame))
        is_past = frame.time >= past_peaks
        if is_past and following is not None and difference(signature, following) < MARGIN:
            return


def _peaks(sizes: list[int]) -> list[int]:
    """The packets that are much larger than those before them, or than those after them."""
    largest = [max(sizes[at : at + _PACKETS]) for at in range(len(sizes) - _PACKETS + 1)]
    return [
        at
        for at, size in enumerate(sizes)
        if any(
            0 <= by < len(largest) and size > _PEAK * largest[by] for by in (at - _PACKETS, at + 1)
        )
    ]


def _of_wanted(wanted: set[float], decoder: Decoder, gop: Gop) -> Signatures:
    for frame in decoder.frames(gop, [start for start, _ in gop.intervals() if start in wanted]):
        yield frame.time, signature_of(frame)


def _of_every_frame(video: Video, progress: Progress) -> Signatures:
    with suppress(IncompleteVideoError):
        for frame in video.samples():
            progress(video.share_read())
            yield frame.time, signature_of(frame)
