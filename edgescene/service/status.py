"""What the preview and the metrics know of the loop."""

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
    """The loop's thread writes it, and the server's threads read it."""

    def __init__(self, fps: float) -> None:
        self._latest: tuple[Reading, float] | None = None
        self._stale_after = DEFAULT_TIMEOUTS.silence + 1 + 1 / fps
        self._events: deque[Record] = deque(maxlen=12)
        self._counts = Counter(frames=0, classified_frames=0, scene_changes=0, outages=0)
        self._rate, self._age = Rate(), 0.0

    def publish(self, reading: Reading) -> None:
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
        """None while the source is lost, and also if the loop itself has stopped turning."""
        if self._latest is None or time.monotonic() - self._latest[1] > self._stale_after:
            return None
        return self._latest[0] if self._latest[0].frame else None

    def summary(self) -> dict[str, Any]:
        reading = self.current()
        now = (
            frame_record(reading) | {"fps": round(self._rate.value(), 1)}
            if reading
            else {"status": "offline"}
        )
        return now | {"events": list(self._events.copy())}

    def collect(self) -> Iterator[Metric]:
        """For prometheus_client."""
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
