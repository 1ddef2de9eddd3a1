"""A video's scenes, from as few of its frames as will tell."""

import itertools
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import IncompleteVideoError
from edgescene.parallel import threaded
from edgescene.sources.frame import Frame
from edgescene.sources.stretches import Decoders, NeedsEveryFrameError, Stretch, stretches
from edgescene.sources.video import Video
from edgescene.timeline.partition import Partition, Span
from edgescene.timeline.survey import Grid, Sample, filled, survey

_BRIEF = 2.5e8  # pixels: four seconds of 1080p
_PIXELS_A_BYTE = 60  # as cameras compress, for a raw stream, which states no length
Look = Callable[[Frame], Sample]
Keyed = tuple[Stretch, Sample]  # with what its key frame shows


class Scenes(NamedTuple):
    spans: list[Span]
    fps: float
    fault: IncompleteVideoError | None  # why the spans do not cover all of the file


def scenes(
    look: Look,
    path: Path,
    min_scene: float,
    fps: float | None,
    exhaustive: bool,
    threads: int,
    progress: Callable[[float], None],
) -> Scenes:
    grid = Grid.for_scenes_of(min_scene)

    def divided(video: Video, cells: Iterator[Sample]) -> Scenes:
        partition, fault = Partition(grid.step, min_scene), None
        try:
            for cell in cells:
                partition.feed(cell)
                progress(video.share_read())
        except IncompleteVideoError as error:
            fault = error
        if not partition.cells:  # it is over before the middle of the first
            with Video(path, video.rate) as again:
                partition.feed(look(next(again.samples())))
        return Scenes(partition.spans(video.end), video.rate, fault)

    if not exhaustive:
        with Video(path, fps, 1) as video:
            fps = video.rate  # so that an assumed rate is reported only once
            if not _is_brief(video):
                cells = _sparingly(video, look, grid, threads)
                with suppress(NeedsEveryFrameError), closing(cells):
                    return divided(video, cells)
    with Video(path, fps, threads) as video:
        middles = ((cell + 0.5) * grid.step for cell in itertools.count())
        return divided(video, map(look, video.on_screen(middles)))


def _is_brief(video: Video) -> bool:
    """Then a few key frames are poor evidence, and decoding it all takes about a second."""
    if video.length is None:
        return video.path.stat().st_size * _PIXELS_A_BYTE < _BRIEF
    coded = video.stream.codec_context
    return coded.width * coded.height * video.rate * video.length < _BRIEF


def _sparingly(video: Video, look: Look, grid: Grid, threads: int) -> Generator[Sample, None, None]:
    """Key frames first, and then each stretch between two, all side by side."""
    decoders = Decoders(video)

    def with_key_frame(stretch: Stretch) -> Keyed:
        # The key frame before an edit list's start is hidden, so the first one shown stands in.
        with decoders.one() as decoder:
            return stretch, look(next(decoder.frames(stretch, [max(stretch.start, 0)])))

    def cells(pair: tuple[Keyed | None, Keyed | None]) -> list[Sample]:
        assert pair[0]
        (stretch, first), last = pair[0], pair[1] and pair[1][1]
        middles = grid.middles(stretch.start, stretch.end)
        with decoders.one() as decoder:
            samples = survey(first, last, stretch.end, decoder.frames(stretch, middles), look, grid)
        return list(filled([*samples, last] if last else samples, middles))

    keyed = threaded(with_key_frame, stretches(video, grid.stride), threads, 2 * threads)
    surveyed = threaded(
        cells, itertools.pairwise(itertools.chain(keyed, [None])), threads, 6 * threads
    )
    with closing(decoders), closing(keyed), closing(surveyed):
        for each in surveyed:
            yield from each
    video.check_complete()
