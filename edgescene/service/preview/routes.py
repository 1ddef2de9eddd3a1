"""What each address gives. `?watch=NAME` chooses a watch, and the default is the first."""

import threading
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    ProcessCollector,
    generate_latest,
)

from edgescene.core.frame import Frame
from edgescene.core.homography import CORNERS, full_frame_view, transform_points
from edgescene.core.mount import Mount
from edgescene.normalize.resample import rendered, upright_pixels
from edgescene.service.preview import teaching
from edgescene.service.preview.http import RefusalError, Reply, Request, as_json
from edgescene.service.status import Metrics, Status
from edgescene.service.teaching.teacher import Teacher
from edgescene.service.watch import Watch
from edgescene.sources.images.encode import encode_jpeg

_SIDES = {"small": 320, "large": 1280}  # of a picture, which is otherwise 640
_LINGER = 1.5  # seconds, in which an open page asks for the state several times


class Routes:
    """Answers for the watches. Pictures are made only when they are asked for."""

    def __init__(self, watches: list[Watch], teachers: Mapping[Watch, Teacher]) -> None:
        self._teachers = teachers
        self._statuses = {watch.name: Status(watch) for watch in watches}
        for status in self._statuses.values():
            status.watch.listeners.append(status.publish)
        self._metrics = CollectorRegistry()
        self._metrics.register(Metrics([*self._statuses.values()]))  # type: ignore[arg-type, unused-ignore]
        ProcessCollector(registry=self._metrics)
        self._asked_at, self._asked = -np.inf, threading.Event()

    def get(self, request: Request) -> Reply:
        """Answer a request that changes nothing."""
        status = self._chosen(request)
        match request.path:
            case "/state":
                state = as_json(self._state(status))
                self._asked_at = time.monotonic()
                self._asked.set()
                return state
            case "/health":
                return _health([status] if "watch" in request.query else [*self._statuses.values()])
            case "/metrics":
                return Reply(200, generate_latest(self._metrics), CONTENT_TYPE_LATEST)
            case "/frame.jpg" | "/view.jpg":
                return Reply(200, _picture(status, request), "image/jpeg")
            case "/pictures":
                return teaching.pictures(self._teacher(status), request)
            case "/picture.jpg":
                teacher = self._teacher(status)
                return teaching.picture(teacher, status.watch, request, _side(request))
        raise RefusalError(404, "There is /, /state, /health and /metrics.")

    def post(self, request: Request) -> Reply:
        """Carry out a change."""
        status = self._chosen(request)
        return teaching.change(self._teacher(status), status, request)

    def linger(self) -> None:
        """If a page is open, wait until it has asked for the state once more."""
        self._asked.clear()
        if time.monotonic() - self._asked_at < _LINGER and self._asked.wait(_LINGER):
            time.sleep(0.1)  # for the reply to leave

    def _chosen(self, request: Request) -> Status:
        name = request.query.get("watch", next(iter(self._statuses)))
        if name not in self._statuses:
            raise RefusalError(404, f"There is no watch {name!r}.")
        return self._statuses[name]

    def _teacher(self, status: Status) -> Teacher:
        if status.watch not in self._teachers:
            raise RefusalError(403, "Teaching is switched off. Give the teach setting a folder.")
        return self._teachers[status.watch]

    def _state(self, status: Status) -> dict[str, Any]:
        state, mount = status.summary(), status.watch.model.mount
        if mount.region and (reading := status.current()) and reading.frame:
            state["outline"] = _outline(reading.frame, status.watch.mount.without_region(), mount)
        if teacher := self._teachers.get(status.watch):
            state["teaching"] = teacher.summary()
        if status.watch.name:
            keys = "name", "status", "scene", "scene_confidence"
            summaries = (each.summary() for each in self._statuses.values())
            state["watches"] = [{key: each.get(key) for key in keys} for each in summaries]
        return state


def _health(statuses: list[Status]) -> Reply:
    words = {each.watch.name: "online" if each.current() else "offline" for each in statuses}
    is_well = "offline" not in words.values()
    health = {"status": "online" if is_well else "offline"}
    return as_json(
        health if None in words else {**health, "watches": words}, 200 if is_well else 503
    )


def _picture(status: Status, request: Request) -> bytes:
    reading, watch = status.required(), status.watch
    assert reading.frame and reading.prediction
    if request.path == "/view.jpg":
        frame, size = watch.model.mount.apply(reading.frame), watch.model.observer.size
        return encode_jpeg(rendered(frame, reading.prediction.views[-1], size, size))
    mount = watch.mount.without_region() if "whole" in request.query else watch.mount
    return encode_jpeg(upright_pixels(mount.apply(reading.frame), _side(request)))


def _side(request: Request) -> int:
    return _SIDES.get(request.query.get("size", ""), 640)


def _outline(frame: Frame, shown: Mount, mount: Mount) -> list[list[float]]:
    """The corners of a mount's region, from 0 to 1 across the picture that is shown."""
    whole, part = (full_frame_view(each.apply(frame)) for each in (shown, mount))
    corners = transform_points(np.linalg.inv(whole) @ part, CORNERS)
    return [[round(float(x), 4), round(float(y), 4)] for x, y in corners]
