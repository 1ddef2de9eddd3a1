"""A video's scenes, from as few of its frames as will tell."""

import itertools
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from edgescene.core.frame import Frame
from edgescene.errors import IncompleteVideoError
from edgescene.sources.video.gop import Decoders, Gop, NeedsEveryFrameError, iter_gops
from edgescene.sources.video.reader import Video
from edgescene.timeline.sampling import Grid, Sample, filled, survey
from edgescene.timeline.segmentation import Segmenter, Span
from edgescene.util.parallel import threaded

_BRIEF = 2.5e8  # pixels: four seconds of 1080p
_PIXELS_A_BYTE = 60  # as cameras compress, for a raw stream, which states no length
Look = Callable[[Frame], Sample]
Run = tuple[Sample, int]  # so many cells in which one frame is on screen
Keyed = tuple[Gop, Sample]  # with what its key frame shows


class Scenes(NamedTuple):
    spans: list[Span]
    fps: float
    fault: IncompleteVideoError | None  # why the spans do not cover all of the file


def scenes(
    look: Look,
    path: Path,
    min_scene: float,
    fps: float | None,
    track: int | None,
    exhaustive: bool,
    threads: int,
    progress: Callable[[float], None],
) -> Scenes:
    """Divide a video by what `look` sees in its frames. The rest is as in `Model.timeline`."""
    grid = Grid.for_scenes_of(min_scene)

    def divided(video: Video, runs: Iterator[Run]) -> Scenes:
        partition, fault = Segmenter(grid.step, min_scene), None
        try:
            for sample, cells in runs:
                partition.feed(sample, cells)
                progress(video.share_read())
        except IncompleteVideoError as error:
            fault = error
        if not partition.cells:  # it is over before the middle of the first
            with video.reopened() as again:
                partition.feed(look(next(again.samples())))
        return Scenes(partition.spans(video.end), video.rate, fault)

    with Video(path, fps, threads, track) as video:
        if exhaustive or _is_brief(video):
            return divided(video, _exhaustively(video, look, grid))
        runs = _sparingly(video, look, grid, threads)
        with suppress(NeedsEveryFrameError), closing(runs):
            return divided(video, runs)
        with video.reopened(threads) as again:
            return divided(again, _exhaustively(again, look, grid))


def _exhaustively(video: Video, look: Look, grid: Grid) -> Iterator[Run]:
    for start, end, frame_at in video.intervals():
        middle, cells = grid.cells(start, end)
        if cells > 0:
            yield look(frame_at(middle)), cells


def _is_brief(video: Video) -> bool:
    """Then a few key frames are poor evidence, and decoding it all takes about a second."""
    if video.length is None:
        return video.path.stat().st_size * _PIXELS_A_BYTE < _BRIEF
    coded = video.stream.codec_context
    return coded.width * coded.height * video.rate * video.length < _BRIEF


def _sparingly(video: Video, look: Look, grid: Grid, threads: int) -> Generator[Run, None, None]:
    """Key frames first, and then each stretch between two, all side by side."""
    decoders = Decoders(video)

    def with_key_frame(stretch: Gop) -> Keyed:
        # The key frame before an edit list's start is hidden, so the first one shown stands in.
        with decoders.one() as decoder:
            return stretch, look(next(decoder.frames(stretch, [max(stretch.start, 0)])))

    def runs(pair: tuple[Keyed | None, Keyed | None]) -> list[Run]:
        assert pair[0]
        (stretch, first), last = pair[0], pair[1] and pair[1][1]
        intervals = stretch.intervals()
        counts = dict(run for each in intervals if (run := grid.cells(*each))[1] > 0)
        middles = unseen = list(counts)
        if middles and not any(first.time < start <= middles[0] for start, _ in intervals):
            first, unseen = first._replace(time=middles[0]), middles[1:]  # still the key frame
        with decoders.one() as decoder:
            samples = survey(first, last, stretch.end, decoder.frames(stretch, unseen), look, grid)
        blended = filled([*samples, last] if last else samples, middles)
        return list(zip(blended, counts.values(), strict=True))

    keyed = threaded(with_key_frame, iter_gops(video, grid.stride), threads, 2 * threads)
    surveyed = threaded(
        runs, itertools.pairwise(itertools.chain(keyed, [None])), threads, 6 * threads
    )
    with closing(decoders), closing(keyed), closing(surveyed):
        for each in surveyed:
            yield from each
    video.check_complete()
