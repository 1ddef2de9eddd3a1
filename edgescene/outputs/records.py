"""Results as plain dictionaries: the fields of JSON Lines, from which the other formats choose."""

from pathlib import Path
from typing import Any

from edgescene.device.loop import Reading
from edgescene.model.prediction import Prediction, Segment

Record = dict[str, Any]
_DIGITS = 4


def image_record(source: Path, prediction: Prediction) -> Record:
    return {"source": str(source), **_answer(prediction), "top": _top(prediction)}


def segment_record(source: Path, segment: Segment) -> Record:
    return {
        "source": str(source),
        "start": round(segment.start, 3),
        "end": round(segment.end, 3),
        **_answer(segment),
        "complete": segment.complete,
        "fps": segment.fps,
    }


def event_record(reading: Reading) -> Record:
    return {
        "time": reading.time.isoformat(timespec="milliseconds"),
        "status": reading.status,
        **_answer(reading),
        "previous": reading.previous,
    }


def frame_record(reading: Reading) -> Record:
    """The frame's own answer, with the steady one beside it as `scene`."""
    record = {**event_record(reading), "scene": reading.label, "top": []}
    if reading.prediction:
        record.update(_answer(reading.prediction), top=_top(reading.prediction))
    return record


def _answer(result: Prediction | Segment | Reading) -> Record:
    confidence = None if result.confidence is None else round(result.confidence, _DIGITS)
    roll = None if result.roll is None else round(result.roll, 1) + 0.0
    return {
        "label": result.label,
        "confidence": confidence,
        "setting": result.setting,
        "roll": roll,
    }


def _top(prediction: Prediction) -> list[Record]:
    return [
        {"label": label, "confidence": round(confidence, _DIGITS)}
        for label, confidence in prediction.top(5)
    ]
