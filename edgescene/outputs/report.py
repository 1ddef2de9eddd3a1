"""Results as one HTML file: time per scene, a coloured timeline for each video, and thumbnails."""

import itertools
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from html import escape
from typing import TextIO

from edgescene.core.frame import Frame
from edgescene.model.prediction import UNKNOWN
from edgescene.normalize.resample import upright_pixels
from edgescene.outputs.records import Record
from edgescene.outputs.table import clock
from edgescene.sources.images.encode import encode_jpeg
from edgescene.util import html

_MOST_THUMBNAILS = 1000  # some 10 MB; the longest scenes get them
_STYLE = """
.bar { position: relative; height: 2.4rem; background: #eef1f4; margin-bottom: 1rem }
.bar a { position: absolute; height: 100%; min-width: 1px; overflow: hidden; white-space: nowrap;
  color: inherit; text-decoration: none; font-size: .8rem; line-height: 2.4rem; text-indent: .3rem }
.share { height: .9rem; min-width: 2px } .totals td:last-child { width: 22rem }
.card { border-top: 6px solid } .card:target { outline: 3px solid #1c2630 }
"""


def write_report(
    stream: TextIO,
    records: list[Record],
    frames_of: Callable[[list[Record]], Iterator[Frame | None]],
) -> None:
    """Write the page. `frames_of` takes some pictures' records, or those of one video."""
    seconds: Counter[str] = Counter()
    for record in records:
        seconds[record["label"]] += _length(record)  # type: ignore[assignment]
    pictures = Counter(record["label"] for record in records if "start" not in record)
    labels = sorted(seconds, key=lambda label: (-seconds[label], -pictures[label]))
    # Steps of the golden angle keep the hues of the commonest labels far apart.
    colours = {
        label: f"hsl({(210 + 137.5 * rank) % 360:g} 60% 72%)" for rank, label in enumerate(labels)
    }
    colours[UNKNOWN] = "#c5ccd3"
    shown = {id(each) for each in sorted(records, key=_length, reverse=True)[:_MOST_THUMBNAILS]}

    body = list(_totals(labels, seconds, pictures, colours))
    for video, group in itertools.groupby(records, lambda each: "start" in each and each["source"]):
        members = list(group)
        body += _timeline(members, colours) if video else ["<h2>Pictures</h2>"]
        frames = frames_of([each for each in members if id(each) in shown])
        cards = [
            _card(each, next(frames, None) if id(each) in shown else None, colours)
            for each in members
        ]
        body.append(f'<div class="row">{"".join(cards)}</div>')
    stream.write(html.page("Scenes", body, _STYLE))


def _length(record: Record) -> float:
    return float(record.get("end", 0) - record.get("start", 0))


def _totals(
    labels: list[str], seconds: Counter[str], pictures: Counter[str], colours: dict[str, str]
) -> Iterator[str]:
    amounts = seconds if seconds.total() else pictures
    yield '<table class="totals"><thead><tr><th>Scene<th>Time<th>Pictures<th><tbody>'
    for label in labels:
        width = amounts[label] / max(amounts.values())
        yield (
            f"<tr><th>{escape(label)}<td>{clock(seconds[label]) if seconds[label] else ''}"
            f"<td>{pictures[label] or ''}<td>"
            f'<div class="share" style="width:{width:.1%};background:{colours[label]}"></div>'
        )
    yield "</table>"


def _timeline(segments: list[Record], colours: dict[str, str]) -> Iterator[str]:
    total, note = segments[-1]["end"] or 1, "" if segments[0]["complete"] else " (incomplete)"
    yield f'<h2>{escape(segments[0]["source"])}{note}</h2><div class="bar">'
    for each in segments:
        place = f"left:{each['start'] / total:.3%};width:{_length(each) / total:.3%}"
        yield (
            f'<a href="#{_anchor(each)}" title="{escape(each["label"])}, {_times(each)}"'
            f' style="{place};background:{colours[each["label"]]}">{escape(each["label"])}</a>'
        )
    yield "</div>"


def _anchor(record: Record) -> str:
    return f"at{zlib.crc32(ascii(record['source']).encode())}-{record.get('start', 0)}"


def _times(record: Record) -> str:
    return f"{clock(record['start'])} to {clock(record['end'])}"


def _card(record: Record, frame: Frame | None, colours: dict[str, str]) -> str:
    label = record["label"]
    picture = html.image(encode_jpeg(upright_pixels(frame, 256)), "jpeg", label) if frame else ""
    place = _times(record) if "start" in record else escape(record["source"])
    return (
        f'<figure class="card" id="{_anchor(record)}" style="border-color:{colours[label]}">'
        f"{picture}<figcaption><b>{escape(label)}</b> {record['confidence']:.0%}<br>{place}"
        "</figcaption></figure>"
    )
