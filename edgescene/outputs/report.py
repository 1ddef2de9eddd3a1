"""Results as one HTML file: time per scene, a coloured timeline for each video, and thumbnails."""

import heapq
import itertools
import logging
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from edgescene.core.frame import Frame
from edgescene.model.prediction import UNKNOWN, Segment
from edgescene.normalize.resample import upright_pixels
from edgescene.outputs.results import PictureResult, Result, VideoResult
from edgescene.outputs.table import format_span, format_time
from edgescene.sources.images.encode import encode_jpeg
from edgescene.util.html import render

ReadFrames = Callable[[Result], Iterator[Frame]]
_MOST_THUMBNAILS = 1000  # some 10 MB; the longest scenes get them


class Context(NamedTuple):
    """What a report needs besides the results.

    Attributes:
        read_frame: gives the frame of a picture, or one for each segment.
        output: the report's own file, from which its links start.
        messages: the run's warnings and errors.
        only: the labels that it is limited to.
    """

    read_frames: ReadFrames
    output: Path | None = None
    messages: Sequence[logging.LogRecord] = ()
    only: Sequence[str] = ()


class _Card(NamedTuple):
    scene: PictureResult | Segment
    anchor: str
    caption: str
    jpeg: bytes | None


def write_report(stream: TextIO, results: list[Result], context: Context) -> None:
    """Write the page. `read_frames` gives the frame of a picture, or one for each segment."""
    scenes = [scene for result in results for scene in _scenes(result)]
    seconds = dict.fromkeys((scene.label for scene in scenes), 0.0)
    for scene in scenes:
        seconds[scene.label] += _length(scene)
    pictures = Counter(scene.label for scene in scenes if isinstance(scene, PictureResult))
    labels = sorted(seconds, key=lambda label: (-seconds[label], -pictures[label]))
    # Steps of the golden angle keep the hues of the commonest labels far apart.
    colours = {
        label: f"hsl({(210 + 137.5 * rank) % 360:g} 60% 72%)" for rank, label in enumerate(labels)
    }
    longest = set(map(id, heapq.nlargest(_MOST_THUMBNAILS, scenes, _length)))
    # A video is a section by itself, and so is each run of pictures.
    sections = [
        (video, [card for result in group for card in _cards(result, longest, context.read_frames)])
        for video, group in itertools.groupby(
            results, lambda result: result if isinstance(result, VideoResult) else None
        )
    ]
    page = render(
        "outputs/report.html",
        labels=labels,
        seconds=seconds,
        pictures=pictures,
        colours=colours | {UNKNOWN: "#c5ccd3"},
        sections=sections,
        format_time=format_time,
    )
    stream.write(page)


def _scenes(result: Result) -> Iterable[PictureResult | Segment]:
    return result.segments if isinstance(result, VideoResult) else [result]


def _length(scene: PictureResult | Segment) -> float:
    return scene.end - scene.start if isinstance(scene, Segment) else 0


def _cards(result: Result, illustrated: set[int], read_frames: ReadFrames) -> Iterator[_Card]:
    """Those scenes whose `id` is in `illustrated` get a thumbnail."""
    anchor = f"at{zlib.crc32(ascii(result.source).encode())}"
    scenes = _scenes(result)
    if isinstance(result, VideoResult):
        chosen = [segment for segment in result.segments if id(segment) in illustrated]
        result = result._replace(segments=chosen)
    frames = read_frames(result)
    for scene in scenes:
        frame = next(frames, None) if id(scene) in illustrated else None
        jpeg = encode_jpeg(upright_pixels(frame, 256)) if frame else None
        if isinstance(scene, Segment):
            yield _Card(scene, f"{anchor}-{scene.start}", format_span(scene), jpeg)
        else:
            yield _Card(scene, f"{anchor}-0", result.source, jpeg)
