"""The web server. It checks each request, and serves the page's own files."""

import logging
import socket
import threading
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

import waitress.server

from edgescene.errors import CameraError, EdgesceneError, OutputError, SettingsError
from edgescene.service.preview.access import Access
from edgescene.service.preview.http import RefusalError, Reply, Request
from edgescene.service.preview.routes import Routes

log = logging.getLogger(__name__)

_STATIC = Path(__file__).with_name("static")
_KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MAX_CLIENTS, _DEFAULT_PORT = 64, 8765
_LARGEST_BODY = 256_000  # bytes: the names of a few thousand pictures
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none';"
        " frame-ancestors 'none'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),  # or any web page could show the camera
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]


class Preview:
    """Serves the page and `routes` in threads of its own, from now until it is closed."""

    def __init__(self, routes: Routes, address: str, token: str | None) -> None:
        host, port = _host_and_port(address)
        self._routes, self._access = routes, Access(host, token)
        self._files = {
            f"/{path.name}": Reply(200, path.read_bytes(), f"{_KINDS[path.suffix]}; charset=utf-8")
            for path in _STATIC.iterdir()
            if path.suffix in _KINDS
        }
        self._page = self._files.pop("/index.html")
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            raise OutputError(
                f"the preview cannot listen on {address}: {error.strerror}; give another"
                " --preview-address"
            ) from error
        self._server = waitress.server.create_server(
            self._answer,
            sockets=[listener],
            threads=3,
            connection_limit=4 * _MAX_CLIENTS,  # beyond it they wait, and cannot be told why
            channel_timeout=15,
            cleanup_interval=5,
            max_request_body_size=_LARGEST_BODY,
        )
        threading.Thread(target=self._server.run, daemon=True).start()
        shown = f"[{host}]" if ":" in host else host
        query = "?token=..." if token else ""
        log.info("the preview is at http://%s:%d/%s", shown, listener.getsockname()[1], query)

    def close(self) -> None:
        """Let a page that is open learn how the run ended, and stop the server."""
        self._routes.linger()
        self._server.trigger.pull_trigger(self._server.close)  # in the server's own thread

    def _answer(self, environment: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        request = Request(environment)
        try:
            reply = self._reply(request)
        except RefusalError as refusal:
            is_asking = (refusal.status, request.path) == (401, "/")  # the page asks for the token
            reply = self._page._replace(status=401) if is_asking else _text(refusal.status, refusal)
        except EdgesceneError as error:
            reply = _text(503 if isinstance(error, CameraError) else 409, error)
        except Exception as error:  # waitress would answer 500, and its log is not shown
            log.warning("the preview cannot answer: %s", error)
            raise
        cache = "private, max-age=86400" if reply.is_lasting else "no-store"
        headers = [("Content-Type", reply.kind), ("Cache-Control", cache), *_HEADERS]
        headers += [("WWW-Authenticate", "Bearer")] if reply.status == 401 else []
        start(f"{reply.status} {HTTPStatus(reply.status).phrase}", headers)
        return [reply.content]

    def _reply(self, request: Request) -> Reply:
        self._access.check_host(request)
        is_monitor = request.path in ("/health", "/metrics")
        if len(self._server.active_channels) > _MAX_CLIENTS and not is_monitor:
            raise RefusalError(503, f"More than {_MAX_CLIENTS} connections are open. Close some.")
        is_reading = request.method in ("GET", "HEAD")
        if is_reading and request.path in self._files:
            return self._files[request.path]
        self._access.check_token(request)
        if is_reading:
            return self._page if request.path == "/" else self._routes.get(request)
        if (request.method, request.path) != ("POST", "/teach"):
            raise RefusalError(405, "Only GET.")
        self._access.check_origin(request)
        return self._routes.post(request)


def _text(status: int, message: object) -> Reply:
    return Reply(status, f"{message}\n".encode(errors="replace"), "text/plain; charset=utf-8")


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
