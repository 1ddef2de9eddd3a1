"""Results as one HTML file: the labels, a timeline for each video, and each label's pictures."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TextIO
from urllib.parse import quote

from edgescene.core.frame import Frame
from edgescene.model.prediction import UNKNOWN, Segment
from edgescene.normalize.resample import upright_pixels
from edgescene.outputs.results import PictureResult, Result, VideoResult
from edgescene.outputs.table import format_span, format_time
from edgescene.sources.images.encode import encode_jpeg
from edgescene.util.html import render

_SHOWN_AT_FIRST = 12  # cards of each label
_MOST_THUMBNAILS = 1000  # some 10 MB. The browser loads the other pictures from their files.
_FOR_BROWSERS = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".gif", ".bmp")
_TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)  # seconds
_MOST_TICKS = 7


class Context(NamedTuple):
    """What a report needs besides the results.

    Attributes:
        read_frames: gives the frame of a picture, or one for each segment.
        output: the report's own file, from which its links start.
        messages: the run's warnings and errors.
        only: the labels that it is limited to.
    """

    read_frames: Callable[[Result], Iterator[Frame]]
    output: Path | None = None
    messages: Sequence[logging.LogRecord] = ()
    only: Sequence[str] = ()


@dataclass
class _Card:
    """A picture, or a segment of a video."""

    source: str
    scene: PictureResult | Segment
    url: str | None
    wants_thumbnail: bool = False
    jpeg: bytes | None = None

    @property
    def is_segment(self) -> bool:
        return isinstance(self.scene, Segment)

    @property
    def browser_shows_file(self) -> bool:
        return not self.is_segment and self.source.lower().endswith(_FOR_BROWSERS)


@dataclass
class _Label:
    """All that has one label."""

    cards: list[_Card] = field(default_factory=list)
    pictures: int = 0
    seconds: float = 0.0
    number: int = 0
    colour: str = "#939da8"


def write_report(stream: TextIO, results: list[Result], context: Context) -> None:
    """Write the page. report.html is its template."""
    files = [(result, _cards(result, context.output)) for result in results]
    labels = _labels([card for _, cards in files for card in cards])
    _choose_thumbnails(list(labels.values()))
    for result, cards in files:
        _read_thumbnails(result, [card for card in cards if card.wants_thumbnail], context)
    messages = context.messages
    page = render(
        "outputs/report.html",
        labels=labels,
        videos=[(result, cards) for result, cards in files if isinstance(result, VideoResult)],
        failures=[each.getMessage() for each in messages if each.levelno >= logging.ERROR],
        notes=[each.getMessage() for each in messages if each.levelno < logging.ERROR],
        only=context.only,
        shown_at_first=_SHOWN_AT_FIRST,
        format_span=format_span,
        clock=_clock,
        ticks=_ticks,
    )
    stream.write(page)


def _cards(result: Result, output: Path | None) -> list[_Card]:
    scenes = result.segments if isinstance(result, VideoResult) else [result]
    url = None if result.source == "-" else _url(Path(result.source), output)
    return [_Card(result.source, scene, url) for scene in scenes]


def _url(path: Path, output: Path | None) -> str:
    """Relative where the report's place is known, so that both can be moved or served together."""
    if output is None or (os.path.exists(output) and not os.path.isfile(output)):
        return path.absolute().as_uri()
    # A browser takes `..` literally, where the system would follow a link first.
    real = path.resolve() if ".." in path.parts else path
    return quote(os.fsencode(os.path.relpath(real, output.parent.resolve())))


def _labels(cards: list[_Card]) -> dict[str, _Label]:
    """The commonest first, by their share of the pictures plus that of the time; `unknown` last."""
    labels: defaultdict[str, _Label] = defaultdict(_Label)
    for card in cards:
        label = labels[card.scene.label]
        label.cards.append(card)
        if isinstance(card.scene, Segment):
            label.seconds += card.scene.end - card.scene.start
        else:
            label.pictures += 1
    pictures = sum(label.pictures for label in labels.values()) or 1
    seconds = sum(label.seconds for label in labels.values()) or 1
    ranked = sorted(
        labels.items(),
        key=lambda at: (at[0] == UNKNOWN, -at[1].pictures / pictures - at[1].seconds / seconds),
    )
    for number, (name, label) in enumerate(ranked):
        label.number = number
        if name != UNKNOWN:  # steps of the golden angle keep the first hues far apart
            label.colour = (
                f"oklch({(62, 72, 55)[number % 3]}% .14 {(250 + 137.5 * number) % 360:g})"
            )
    return dict(ranked)


def _choose_thumbnails(labels: list[_Label]) -> None:
    """First those that are seen at once, and then those that a browser cannot load itself."""
    ranked = [(rank, card) for label in labels for rank, card in enumerate(label.cards)]
    ranked.sort(key=lambda at: (at[0] >= _SHOWN_AT_FIRST, at[1].browser_shows_file, at[0]))
    for _, card in ranked[:_MOST_THUMBNAILS]:
        card.wants_thumbnail = True


def _read_thumbnails(result: Result, cards: list[_Card], context: Context) -> None:
    if not cards:
        return
    if isinstance(result, VideoResult):
        segments = [card.scene for card in cards if isinstance(card.scene, Segment)]
        result = result._replace(segments=segments)
    for frame, card in zip(context.read_frames(result), cards, strict=False):
        card.jpeg = encode_jpeg(upright_pixels(frame, 256), quality=70)


def _clock(seconds: float) -> str:
    return format_time(seconds).removesuffix(".0")


def _ticks(length: float) -> list[float]:
    """Round times for an axis.

    >>> _ticks(782)
    [0, 120, 240, 360, 480, 600, 720]
    """
    hours = 3600 * (1 + int(length / _MOST_TICKS / 3600))
    step = next((step for step in _TICK_STEPS if length / step < _MOST_TICKS), hours)
    return [number * step for number in range(int(length / step) + 1)]
