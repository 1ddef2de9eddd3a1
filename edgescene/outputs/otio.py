"""Scenes as an OpenTimelineIO timeline, for video editors."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from edgescene.model.prediction import Segment
from edgescene.outputs.results import VideoResult


def write_otio(stream: TextIO, videos: Iterable[VideoResult]) -> None:
    """Write one track, with a clip for each segment."""
    clips = [_clip(Path(video.source), segment) for video in videos for segment in video.segments]
    track = _item("Track.1", name="Scenes", kind="Video", children=clips)
    timeline = _item("Timeline.1", name="edgescene", tracks=_item("Stack.1", children=[track]))
    json.dump(timeline, stream, indent=1, ensure_ascii=False)
    stream.write("\n")


def _clip(source: Path, segment: Segment) -> dict[str, Any]:
    assert segment.fps
    start, end = round(segment.start * segment.fps), round(segment.end * segment.fps)  # in frames
    first, count = (
        _item("RationalTime.1", rate=segment.fps, value=frames) for frames in (start, end - start)
    )
    notes = {name: getattr(segment, name) for name in ("confidence", "setting", "complete")}
    return _item(
        "Clip.1",
        name=segment.label,
        source_range=_item("TimeRange.1", start_time=first, duration=count),
        media_reference=_item("ExternalReference.1", target_url=source.absolute().as_uri()),
        metadata={"edgescene": notes},
    )


def _item(schema: str, **fields: object) -> dict[str, Any]:
    return {"OTIO_SCHEMA": schema, **fields}
