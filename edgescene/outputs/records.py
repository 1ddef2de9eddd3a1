"""Results and live readings as flat records, written as JSON, JSON Lines or CSV."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TextIO

from edgescene.device.loop import Reading
from edgescene.model.prediction import Segment
from edgescene.outputs.results import CONFIDENCE_DIGITS, PictureResult, Result, round_roll
from edgescene.util.escape import for_spreadsheet

Record = dict[str, Any]
_CSV_COLUMNS = ("source", "start", "end", "label", "confidence", "setting", "complete", "roll")


def jsonl_writer(stream: TextIO) -> Callable[[Record], None]:
    """Return a function that writes one record as a line of JSON, at once."""
    return lambda record: print(json.dumps(record, ensure_ascii=False), file=stream, flush=True)


def write_jsonl(stream: TextIO, results: Iterable[Result]) -> None:
    """Write a line of JSON for each picture or segment."""
    write = jsonl_writer(stream)
    for record in _records(results):
        write(record)


def write_json(stream: TextIO, results: Iterable[Result]) -> None:
    """Write one JSON array, with a line for each picture or segment."""
    lines = ",\n".join(json.dumps(record, ensure_ascii=False) for record in _records(results))
    print(f"[\n{lines}\n]" if lines else "[]", file=stream)


def write_csv(stream: TextIO, results: Iterable[Result]) -> None:
    """Write a row for each picture or segment. A picture leaves the times empty."""
    rows = csv.writer(stream)
    rows.writerow(_CSV_COLUMNS)
    for record in _records(results):
        cells = map(record.get, _CSV_COLUMNS)
        rows.writerow(for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in cells)
        stream.flush()


def event_record(reading: Reading) -> Record:
    """Return the record of a change of scene, or of a source that is lost."""
    return {
        "time": reading.time.isoformat(timespec="milliseconds"),
        "status": reading.status,
        **_scene_fields(reading),
        "previous": reading.previous,
    }


def frame_record(reading: Reading) -> Record:
    """Return the record of a frame's own prediction, with the smoothed label as `scene`."""
    record = {**event_record(reading), "scene": reading.label, "top": []}
    if reading.prediction:
        record |= _picture_fields(PictureResult.of("", reading.prediction))
    return record


def _records(results: Iterable[Result]) -> Iterator[Record]:
    for result in results:
        if isinstance(result, PictureResult):
            yield {"source": result.source, **_picture_fields(result)}
            continue
        for segment in result.segments:
            place = {"source": result.source, "start": segment.start, "end": segment.end}
            yield dict(place, **_scene_fields(segment), complete=segment.complete, fps=segment.fps)


def _picture_fields(picture: PictureResult) -> Record:
    return {**_scene_fields(picture), "top": [guess._asdict() for guess in picture.top]}


def _scene_fields(scene: PictureResult | Segment | Reading) -> Record:
    return {
        "label": scene.label,
        "confidence": scene.confidence and round(scene.confidence, CONFIDENCE_DIGITS),
        "setting": scene.setting,
        "roll": round_roll(scene.roll),
    }
