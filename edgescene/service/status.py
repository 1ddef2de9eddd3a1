"""The live loop's state and counters, for the preview and the metrics."""

import time
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from edgescene.device.loop import Reading
from edgescene.outputs.records import Record, event_record, frame_record
from edgescene.sources.live.pace import Rate
from edgescene.sources.live.reconnect import DEFAULT_TIMEOUTS


class Status:
    """The latest reading, events and counts. The loop writes them and the server reads them."""

    def __init__(self, fps: float) -> None:
        self._latest: tuple[Reading, float] | None = None
        self._stale_after = DEFAULT_TIMEOUTS.silence + 1 + 1 / fps
        self._events: deque[Record] = deque(maxlen=12)
        self._counts = Counter(frames=0, classified_frames=0, scene_changes=0, outages=0)
        self._rate, self._age = Rate(fps), 0.0

    def publish(self, reading: Reading) -> None:
        """Count a reading, and keep it as the latest."""
        last = self._latest and self._latest[0].prediction
        self._latest = reading, time.monotonic()
        if reading.changed:
            self._events.appendleft(event_record(reading))
            self._counts["scene_changes" if reading.frame else "outages"] += 1
        if reading.frame:
            self._counts.update(frames=1, classified_frames=int(reading.prediction is not last))
            self._rate.tick()
            self._age = time.monotonic() - reading.frame.time

    def current(self) -> Reading | None:
        """Return the latest reading, or None if the source is lost or the loop has stalled."""
        if self._latest is None or time.monotonic() - self._latest[1] > self._stale_after:
            return None
        return self._latest[0] if self._latest[0].frame else None

    def summary(self) -> dict[str, Any]:
        """Return the content of /state."""
        reading = self.current()
        fps = round(self._rate.value(), 1)
        now = frame_record(reading) | {"fps": fps} if reading else {"status": "offline"}
        return now | {"events": list(self._events.copy())}

    def collect(self) -> Iterator[Metric]:
        """Yield the metrics, as prometheus_client asks of a collector."""
        reading = self.current()
        yield GaugeMetricFamily(
            "edgescene_online", "Whether frames are coming.", int(bool(reading))
        )
        for name, count in self._counts.copy().items():
            yield CounterMetricFamily(
                f"edgescene_{name}", f"The {name.replace('_', ' ')} so far.", count
            )
        if reading:
            scene = GaugeMetricFamily(
                "edgescene_scene_confidence", "Of the steady scene.", labels=["label"]
            )
            scene.add_metric([reading.label or ""], reading.confidence or 0)
            yield scene
            yield GaugeMetricFamily(
                "edgescene_frame_age_seconds", "When its label appeared.", self._age
            )
