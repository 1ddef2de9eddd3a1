"""Results and live readings as the objects of JSON, made only when they are written."""

from typing import Any

from edgescene.device.loop import Reading
from edgescene.model.prediction import Segment
from edgescene.outputs.results import CONFIDENCE_DIGITS, PictureResult, Result, round_roll

Record = dict[str, Any]


def result_records(result: Result) -> list[Record]:
    """Return the one record of a picture, or one for each segment of a video."""
    if isinstance(result, PictureResult):
        return [{"source": result.source, **_picture_fields(result)}]
    return [
        {"source": result.source, "start": segment.start, "end": segment.end}
        | _scene_fields(segment)
        | {"complete": segment.complete, "fps": segment.fps}
        for segment in result.segments
    ]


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


def _picture_fields(picture: PictureResult) -> Record:
    return {**_scene_fields(picture), "top": [guess._asdict() for guess in picture.top]}


def _scene_fields(scene: PictureResult | Segment | Reading) -> Record:
    return {
        "label": scene.label,
        "confidence": scene.confidence and round(scene.confidence, CONFIDENCE_DIGITS),
        "setting": scene.setting,
        "roll": round_roll(scene.roll),
    }
