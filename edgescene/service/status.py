"""A watch's state and counters, for the page and the metrics."""

import time
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from edgescene.errors import CameraError
from edgescene.model.tracker import Reading
from edgescene.outputs.records import Record, event_record, frame_record
from edgescene.service.sinks import named
from edgescene.service.watch import Watch
from edgescene.sources.live.pace import Rate
from edgescene.sources.live.reconnect import DEFAULT_TIMEOUTS

RECENT_EVENTS = 12
_COUNTERS = ("frames", "classified_frames", "scene_changes", "outages")


class Status:
    """The latest reading, events and counts. The loop writes them and the server reads them."""

    def __init__(self, watch: Watch) -> None:
        self.watch, self.counts, self.frame_age = watch, Counter[str](), 0.0
        self._latest: tuple[Reading, float] | None = None
        self._stale_after = DEFAULT_TIMEOUTS.silence + 1 + 1 / watch.fps
        self._events: deque[Record] = deque(maxlen=RECENT_EVENTS)
        self._rate = Rate(watch.fps)

    def publish(self, reading: Reading) -> None:
        """Count a reading, and keep it as the latest."""
        last = self._latest and self._latest[0].prediction
        self._latest = reading, time.monotonic()
        if reading.changed:
            self._events.appendleft(event_record(reading))
            self.counts["scene_changes" if reading.frame else "outages"] += 1
        if reading.frame:
            self.counts.update(frames=1, classified_frames=int(reading.prediction is not last))
            self._rate.tick()
            self.frame_age = time.monotonic() - reading.frame.time

    def current(self) -> Reading | None:
        """Return the latest reading, or None if the source is lost or the loop has stalled."""
        if self._latest is None or self.watch.has_ended:
            return None
        reading, arrived = self._latest
        return reading if reading.frame and time.monotonic() - arrived < self._stale_after else None

    def required(self) -> Reading:
        """Return the current reading, or raise `CameraError`."""
        if not (reading := self.current()):
            raise CameraError("the camera is offline")
        return reading

    def summary(self) -> dict[str, Any]:
        """Return what /state says of this watch."""
        now: Record = {"status": "starting" if self._latest is None else "offline"}
        if reading := self.current():
            steady = event_record(reading)
            now = frame_record(reading) | {"fps": round(self._rate.value(), 1)}
            now |= {f"scene_{key}": steady[key] for key in ("confidence", "setting")}
        elif self.watch.trouble:
            now["cause"] = self.watch.trouble
        elif self.watch.has_ended:
            now["status"] = "finished"
        return named(now | {"events": list(self._events.copy())}, self.watch.name)


class Metrics:
    """Prometheus's collector for the watches. Those that have a name carry it as a label."""

    def __init__(self, statuses: list[Status]) -> None:
        self._statuses = statuses

    def collect(self) -> Iterator[Metric]:
        """Yield the metrics, as prometheus_client asks of a collector."""
        keys = ["name"] if self._statuses[0].watch.name else []
        online = GaugeMetricFamily("edgescene_online", "Whether frames are coming.", labels=keys)
        counters = {
            kind: CounterMetricFamily(
                f"edgescene_{kind}", f"The {kind.replace('_', ' ')} so far.", labels=keys
            )
            for kind in _COUNTERS
        }
        scene = GaugeMetricFamily(
            "edgescene_scene_confidence", "Of the steady scene.", labels=[*keys, "label"]
        )
        age = GaugeMetricFamily(
            "edgescene_frame_age_seconds", "When its label appeared.", labels=keys
        )
        for status in self._statuses:
            name, reading = [status.watch.name] if status.watch.name else [], status.current()
            online.add_metric(name, int(bool(reading)))
            for kind, counter in counters.items():
                counter.add_metric(name, status.counts[kind])
            if reading:
                scene.add_metric([*name, reading.label or ""], reading.confidence or 0)
                age.add_metric(name, status.frame_age)
        yield from (online, *counters.values(), scene, age)
