"""A video's scenes, from as few of its frames as will tell."""

import itertools
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import IncompleteVideoError
from edgescene.sources.video.gop import DecoderPool, Gop, NeedsEveryFrameError, iter_gops
from edgescene.sources.video.reader import Video
from edgescene.timeline.sampling import Classify, Grid, Sample, interpolate, sample_adaptively
from edgescene.timeline.segmentation import Segmenter, Span
from edgescene.util.parallel import threaded

_SHORT = 2.5e8  # pixels: four seconds of 1080p
_PIXELS_A_BYTE = 60  # as cameras compress, for a raw stream, which states no length
Run = tuple[Sample, int]  # so many cells in which one frame is on screen
Keyed = tuple[Gop, Sample]  # with what its key frame shows


class Scenes(NamedTuple):
    """A video's segments, with its frame rate."""

    spans: list[Span]
    fps: float
    error: IncompleteVideoError | None  # why the spans do not cover all of the file


def scenes(
    classify: Classify,
    path: Path,
    min_scene: float,
    fps: float | None,
    track: int | None,
    exhaustive: bool,
    threads: int,
    progress: Callable[[float], None],
) -> Scenes:
    """Divide a video by how `classify` scores its frames. The rest is as in `Model.timeline`."""
    grid = Grid.for_scenes_of(min_scene)

    def segment(video: Video, runs: Iterator[Run]) -> Scenes:
        segmenter, damage = Segmenter(grid.step, min_scene), None
        try:
            for sample, cells in runs:
                segmenter.feed(sample, cells)
                progress(video.share_read())
        except IncompleteVideoError as error:
            damage = error
        if not segmenter.cells:  # it is over before the middle of the first
            with video.reopened() as again:
                segmenter.feed(classify(next(again.samples())))
        return Scenes(segmenter.spans(video.end), video.rate, damage)

    with Video(path, fps, threads, track) as video:
        if exhaustive or _is_short(video):
            return segment(video, _decode_all(video, classify, grid))
        runs = _decode_sparsely(video, classify, grid, threads)
        with suppress(NeedsEveryFrameError), closing(runs):
            return segment(video, runs)
        with video.reopened(threads) as again:
            return segment(again, _decode_all(again, classify, grid))


def _decode_all(video: Video, classify: Classify, grid: Grid) -> Iterator[Run]:
    for start, end, frame_at in video.intervals():
        middle, cells = grid.cells(start, end)
        if cells > 0:
            yield classify(frame_at(middle)), cells


def _is_short(video: Video) -> bool:
    """A short video has too few key frames to go by, and decodes whole in about a second."""
    if video.length is None:
        return video.path.stat().st_size * _PIXELS_A_BYTE < _SHORT
    codec = video.stream.codec_context
    return codec.width * codec.height * video.rate * video.length < _SHORT


def _decode_sparsely(
    video: Video, classify: Classify, grid: Grid, threads: int
) -> Generator[Run, None, None]:
    """Key frames first, and then the frames within each GOP, all side by side."""
    decoders = DecoderPool(video)

    def with_key_frame(gop: Gop) -> Keyed:
        # The key frame before an edit list's start is hidden, so the first one shown stands in.
        with decoders.borrow() as decoder:
            return gop, classify(next(decoder.frames(gop, [max(gop.start, 0)])))

    def runs(pair: tuple[Keyed | None, Keyed | None]) -> list[Run]:
        assert pair[0]
        (gop, first), last = pair[0], pair[1] and pair[1][1]
        intervals = gop.intervals()
        counts = dict(run for shown in intervals if (run := grid.cells(*shown))[1] > 0)
        middles = unseen = list(counts)
        if middles and not any(first.time < start <= middles[0] for start, _ in intervals):
            first, unseen = first._replace(time=middles[0]), middles[1:]  # still the key frame
        with decoders.borrow() as decoder:
            frames = decoder.frames(gop, unseen)
            samples = sample_adaptively(first, last, gop.end, frames, classify, grid)
        blended = interpolate([*samples, last] if last else samples, middles)
        return list(zip(blended, counts.values(), strict=True))

    keyed = threaded(with_key_frame, iter_gops(video, grid.stride), threads, 2 * threads)
    sampled = threaded(
        runs, itertools.pairwise(itertools.chain(keyed, [None])), threads, 6 * threads
    )
    with closing(decoders), closing(keyed), closing(sampled):
        yield from itertools.chain.from_iterable(sampled)
    video.check_complete()
