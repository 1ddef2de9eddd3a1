"""Scenes as an OpenTimelineIO timeline, for video editors."""

import json
from pathlib import Path
from typing import Any, TextIO

from edgescene.outputs.records import Record


def write_otio(stream: TextIO, records: list[Record]) -> None:
    """One track, with a clip for each segment."""
    clips = [_clip(record) for record in records if "start" in record]
    track = _item("Track.1", name="Scenes", kind="Video", children=clips)
    timeline = _item("Timeline.1", name="edgescene", tracks=_item("Stack.1", children=[track]))
    json.dump(timeline, stream, indent=1, ensure_ascii=False)
    stream.write("\n")


def _clip(record: Record) -> dict[str, Any]:
    rate = record["fps"]
    start, end = (round(record[key] * rate) for key in ("start", "end"))  # editors cut by frames
    first, count = (_item("RationalTime.1", rate=rate, value=each) for each in (start, end - start))
    return _item(
        "Clip.1",
        name=record["label"],
        source_range=_item("TimeRange.1", start_time=first, duration=count),
        media_reference=_item(
            "ExternalReference.1", target_url=Path(record["source"]).absolute().as_uri()
        ),
        metadata={"edgescene": {key: record[key] for key in ("confidence", "setting", "complete")}},
    )


def _item(schema: str, **fields: object) -> dict[str, Any]:
    return {"OTIO_SCHEMA": schema, **fields}
