"""What `classify` has found in a file. Numbers are rounded here, so that all formats agree."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from typing import NamedTuple, Self

from edgescene.model.prediction import Guess, Prediction, Segment, Setting

CONFIDENCE_DIGITS = 4


class PictureResult(NamedTuple):
    """The scene in one picture, with the five most probable labels as `top`."""

    source: str
    label: str
    confidence: float
    setting: Setting | None
    roll: float | None
    top: list[Guess]

    @classmethod
    def of(cls, source: str, prediction: Prediction) -> Self:
        """Keep what is reported of a prediction."""
        confidence = round(prediction.confidence, CONFIDENCE_DIGITS)
        top = [Guess(label, round(share, CONFIDENCE_DIGITS)) for label, share in prediction.top(5)]
        roll = round_roll(prediction.roll)
        return cls(source, prediction.label, confidence, prediction.setting, roll, top)

    def only(self, labels: Container[str]) -> Self | None:
        """Return it if it has one of these labels."""
        return self if self.label in labels else None


class VideoResult(NamedTuple):
    """The scenes of one video, in order, and its length in seconds. There is at least one."""

    source: str
    segments: list[Segment]
    length: float

    @classmethod
    def of(cls, source: str, segments: Iterable[Segment]) -> Self:
        """Keep all of a video's segments, with their times rounded to milliseconds."""
        rounded = [*map(_round_segment, segments)]
        return cls(source, rounded, rounded[-1].end)

    def only(self, labels: Container[str]) -> Self | None:
        """Return it with just the segments that have one of these labels, if any has."""
        kept = [segment for segment in self.segments if segment.label in labels]
        return self._replace(segments=kept) if kept else None

    def seconds(self) -> dict[str, float]:
        """Return how long each label lasts in all, the longest first."""
        totals: defaultdict[str, float] = defaultdict(float)
        for segment in self.segments:
            totals[segment.label] += segment.end - segment.start
        return dict(sorted(totals.items(), key=lambda item: -item[1]))


Result = PictureResult | VideoResult


def round_roll(degrees: float | None) -> float | None:
    """Round a roll to a tenth of a degree, and never to -0.0."""
    return None if degrees is None else round(degrees, 1) + 0.0


def _round_segment(segment: Segment) -> Segment:
    start, end = round(segment.start, 3), round(segment.end, 3)
    confidence = round(segment.confidence, CONFIDENCE_DIGITS)
    return replace(
        segment, start=start, end=end, confidence=confidence, roll=round_roll(segment.roll)
    )
