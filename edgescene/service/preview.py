"""`--preview`: a page that shows what the camera and the network see, with health and metrics."""

import hmac
import ipaddress
import json
import logging
import socket
import threading
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

import waitress.server
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    ProcessCollector,
    generate_latest,
)

from edgescene.device.loop import Reading
from edgescene.errors import OutputError, SettingsError
from edgescene.model.model import Model
from edgescene.normalize.resample import rendered, upright_pixels
from edgescene.service.status import Status
from edgescene.sources.images.encode import encode_jpeg

log = logging.getLogger(__name__)

_PAGE = Path(__file__).with_name("preview.html")
_MAX_CLIENTS, _SHORTEST_TOKEN, _DEFAULT_PORT = 64, 8, 8765
_HEADERS = [
    ("Cache-Control", "no-store"),
    (
        "Content-Security-Policy",
        "default-src 'self' 'unsafe-inline' blob: data:; frame-ancestors 'none'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),  # or any web page could show the camera
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
]


class _Reply(NamedTuple):
    status: int
    content: bytes
    kind: str = "text/plain; charset=utf-8"


class Preview:
    """A sink that serves the preview page, /state, /health and /metrics.

    Pictures are made only when a browser asks for them, in the server's own threads.
    """

    def __init__(self, model: Model, fps: float, address: str, token: str | None) -> None:
        self._model, self._token, self._status = model, token, Status(fps)
        self._host, port = _host_and_port(address)
        if token is not None and len(token) < _SHORTEST_TOKEN:
            raise SettingsError(f"the preview's token needs {_SHORTEST_TOKEN} characters or more")
        if not (token or _is_loopback(self._host)):
            raise SettingsError(
                f"on {self._host} others could watch the camera; give --preview-token, or leave"
                " out --preview-address"
            )
        self._metrics = CollectorRegistry()
        self._metrics.register(self._status)  # type: ignore[arg-type, unused-ignore]
        ProcessCollector(registry=self._metrics)
        try:
            family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
            listener = socket.create_server((self._host, port), family=family)
        except OSError as error:
            raise OutputError(
                f"the preview cannot listen on {address}: {error.strerror}; give another"
                " --preview-address"
            ) from error
        self._server = waitress.server.create_server(
            self._answer,
            sockets=[listener],
            threads=2,
            connection_limit=4 * _MAX_CLIENTS,  # beyond it they wait, and cannot be told why
            channel_timeout=15,
            cleanup_interval=5,
            max_request_body_size=1024,
        )
        threading.Thread(target=self._server.run, daemon=True).start()
        shown = f"[{self._host}]" if ":" in self._host else self._host
        query = "?token=..." if token else ""
        log.info("the preview is at http://%s:%d/%s", shown, listener.getsockname()[1], query)

    def publish(self, reading: Reading) -> None:
        """Keep a reading for the next request."""
        self._status.publish(reading)

    def close(self) -> None:
        """Stop the server."""
        self._server.trigger.pull_trigger(self._server.close)  # in the server's own thread

    def _answer(self, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        try:
            status, content, kind = self._refusal(request) or self._reply(request["PATH_INFO"])
        except Exception as error:  # waitress would answer 500, and its log is not shown
            log.warning("the preview cannot answer: %s", error)
            raise
        start(f"{status} {HTTPStatus(status).phrase}", [("Content-Type", kind), *_HEADERS])
        return [content]

    def _refusal(self, request: WSGIEnvironment) -> _Reply | None:
        if not self._is_ours(request.get("HTTP_HOST", "")):
            return _Reply(403, b"That is not this machine's name. Use its IP address.\n")
        query = parse_qs(request.get("QUERY_STRING", "").replace("+", "%2B"))
        in_query = query.get("token", [""])[0]
        given = request.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ") or in_query
        if self._token and not hmac.compare_digest(given.encode(), self._token.encode()):
            return _Reply(401, b"Add ?token=... to the address.\n")
        is_monitor = request["PATH_INFO"] in ("/health", "/metrics")
        if len(self._server.active_channels) > _MAX_CLIENTS and not is_monitor:
            return _Reply(503, b"More than %d connections are open. Close some.\n" % _MAX_CLIENTS)
        return None if request["REQUEST_METHOD"] in ("GET", "HEAD") else _Reply(405, b"Only GET.\n")

    def _is_ours(self, header: str) -> bool:
        """Against DNS rebinding, a Host header must be one of our names or an IP address."""
        try:
            host = urlsplit(f"//{header}").hostname or ""
            if _is_loopback(self._host):
                return _is_loopback(host)
            own = socket.gethostname().lower()
            names = "localhost", self._host, own, f"{own}.local"
            return host in names or bool(ipaddress.ip_address(host))
        except ValueError:
            return False

    def _reply(self, path: str) -> _Reply:
        reading = self._status.current()
        match path:
            case "/":
                return _Reply(200, _PAGE.read_bytes(), "text/html; charset=utf-8")
            case "/state":
                return _Reply(200, json.dumps(self._status.summary()).encode(), "application/json")
            case "/health":
                status, word = (200, "online") if reading else (503, "offline")
                return _Reply(status, json.dumps({"status": word}).encode(), "application/json")
            case "/metrics":
                return _Reply(200, generate_latest(self._metrics), CONTENT_TYPE_LATEST)
            case "/frame.jpg" | "/view.jpg":
                if not (reading and reading.frame and reading.prediction):
                    return _Reply(503, b"The camera is offline.\n")
                frame, size = self._model.mount.apply(reading.frame), self._model.observer.size
                if path == "/frame.jpg":
                    pixels = upright_pixels(frame, 640)
                else:
                    pixels = rendered(frame, reading.prediction.views[-1], size, size)
                return _Reply(200, encode_jpeg(pixels), "image/jpeg")
        return _Reply(404, b"There is /, /state, /health and /metrics.\n")


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//:{address}" if address.isdecimal() else f"//{address}")
        if parts.path:
            raise ValueError
        return parts.hostname or "127.0.0.1", _DEFAULT_PORT if parts.port is None else parts.port
    except ValueError:
        raise SettingsError(
            f"{address!r} is not an address to listen on; write HOST:PORT"
        ) from None


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
