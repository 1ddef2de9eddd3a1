"""A network stream, a snapshot URL or a pipe, as a feed."""

import io
import itertools
import logging
import socket
import time
from typing import Any
from urllib.parse import urlsplit

import av

from edgescene.errors import CameraError
from edgescene.sources.live.feed import READ_TIMEOUT, Feed, PolledFeed, without_secrets
from edgescene.sources.live.network.decoder import container_frames, jpeg_frames
from edgescene.sources.live.network.failures import (
    TIMED_OUT,
    StreamError,
    connection_failure,
    status_failure,
)
from edgescene.sources.live.network.mjpeg import START, jpegs
from edgescene.sources.live.network.snapshot import is_snapshot, polled, read_picture
from edgescene.sources.live.network.tls import TlsContext
from edgescene.sources.live.network.tunnel import tls_tunnel
from edgescene.sources.live.network.url import split_login, with_login
from edgescene.sources.live.network.web import Download, WebClient
from edgescene.sources.live.pace import DEFAULT_FPS
from edgescene.sources.video.container import demuxer

log = logging.getLogger(__name__)

_OPTIONS = {"analyzeduration": "1000000"}  # what is read while the stream is studied comes late
# For each scheme with TLS: the one inside it, and the usual port.
_TUNNELLED = {"rtsps": ("rtsp", 322), "rtmps": ("rtmp", 443), "tls": ("tcp", 0)}
_STATUSES: dict[type, int] = {
    av.error.HTTPBadRequestError: 400,
    av.error.HTTPUnauthorizedError: 401,
    av.error.HTTPForbiddenError: 403,
    av.error.HTTPNotFoundError: 404,
}
_PLAYLIST = b"#EXTM3U"
_STOPPED = "the stream has stopped; check the camera that sends it"


class Stream:
    """A stream's URL, login and warnings, which last from one opening to the next.

    Args:
        fps: how often to ask, if it is a snapshot URL.
        tls: whom to trust. The default is the system's authorities.

    Raises:
        CameraError: if the URL's host or port is not valid.
    """

    def __init__(self, url: str, fps: float = DEFAULT_FPS, tls: TlsContext | None = None) -> None:
        self._url, self._fps, self._tls = url, fps, tls or TlsContext()
        self._name, self._warnings = without_secrets(url), set[str]()
        self._bare, self._login = split_login(url)
        try:
            parts = urlsplit(self._bare)
            self._scheme, self._host, self._port = parts.scheme, parts.hostname or "", parts.port
            self._host.encode("idna")
        except ValueError:
            raise CameraError(
                f"{self._name}: its host or port is not valid; write"
                " SCHEME://USER:PASSWORD@HOST:PORT/PATH"
            ) from None

    def feed(self) -> PolledFeed:
        """Open the stream and yield its frames. Only a recording ends without a `CameraError`."""
        try:
            if self._scheme in ("http", "https"):
                yield from self._over_http()
            elif self._scheme in _TUNNELLED:
                yield from self._over_tls()
            elif self._scheme == "rtsp":  # over UDP, lost packets smear
                url = with_login(self._bare, self._login)
                yield from self._demuxed(url, {"rtsp_flags": "prefer_tcp"})
            else:
                yield from self._demuxed(self._url, {})
        except (av.FFmpegError, OSError) as error:
            # From None, as FFmpeg's own message holds the whole URL.
            raise CameraError(f"{self._name}: {self._cause(error)}") from None

    def _over_tls(self) -> Feed:
        scheme, usual_port = _TUNNELLED[self._scheme]
        path = self._bare.partition("://")[2].removeprefix(urlsplit(self._bare).netloc)
        with tls_tunnel(self._host, self._port or usual_port, self._tls) as port:
            url = with_login(f"{scheme}://127.0.0.1:{port}{path}", self._login)
            # Without "tls", a redirection cannot lead to a server that is not checked.
            options = {"protocol_whitelist": f"{scheme},tcp"}
            if scheme == "rtsp":
                options["rtsp_transport"] = "tcp"
            yield from self._demuxed(url, options)

    def _over_http(self) -> PolledFeed:
        client = WebClient(self._url, self._tls)
        with Download(client, client.url) as body:
            if is_snapshot(body):
                first = read_picture(body)
            elif body.content_type.startswith("multipart/") or _starts_as_mjpeg(body.head):
                pictures = jpegs(body.read)
                first = next(pictures, b"")
                if second := next(pictures, b""):
                    yield from jpeg_frames(itertools.chain([first, second], pictures), self._warn)
                    raise StreamError(_STOPPED)
            elif body.head.lstrip().lower().startswith((b"<!doctype", b"<html")):
                raise StreamError(
                    "it is a web page, which is no video format; give the stream's URL"
                )
            elif not (body.head.startswith(_PLAYLIST) and body.name.startswith("http:")):
                yield from self._downloaded(client, body)
                return
            else:  # FFmpeg's own HTTP knows more of HLS, such as its encryption
                body.close()
                is_ours = urlsplit(body.name).hostname == self._host
                yield from self._demuxed(
                    with_login(body.name, self._login if is_ours else None), {}
                )
                return
        yield from polled(client, first, self._fps)

    def _downloaded(self, client: WebClient, body: Download) -> Feed:
        """FFmpeg reads the body, and through us the parts that a playlist names."""
        failures: list[OSError] = []

        def open_part(url: str, flags: int, options: dict[str, str]) -> object:
            try:
                part = Download(client, url)
                part.seek(int(options.get("offset", 0)))
            except OSError as error:
                failures[:] = [error]
                return io.BytesIO()
            return _ForFfmpeg(part, failures)

        # What an SDP file needs. A reply must not make FFmpeg read this machine's files.
        options, format = {"protocol_whitelist": "rtp,udp"}, None
        if body.head.startswith(_PLAYLIST):
            options["http_persistent"], format = "0", "hls"
        try:
            file = _ForFfmpeg(body, failures)
            yield from self._demuxed(file, options, format=format, io_open=open_part)
        except (av.FFmpegError, OSError) as error:
            raise failures.pop() if failures else error from None
        if failures:
            self._warn(f"a part is missing, as {self._cause(failures.pop())}")

    def _demuxed(self, source: Any, options: dict[str, str], **arguments: Any) -> Feed:
        deadline = time.monotonic() + READ_TIMEOUT
        try:
            container = demuxer(source, _OPTIONS | options, READ_TIMEOUT, **arguments)
        except av.InvalidDataError:
            if self._host and time.monotonic() >= deadline:  # RTSP calls silence invalid data
                raise TimeoutError from None
            raise
        with container:
            yield from container_frames(container, self._warn)
            if not container.duration:
                raise StreamError(_STOPPED)

    def _warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            log.warning("%s: %s", self._name, message)

    def _cause(self, error: av.FFmpegError | OSError) -> str:
        if status := _STATUSES.get(type(error)):
            return status_failure(status, bool(self._login))
        match error:
            case av.error.ExitError():
                return TIMED_OUT
            case av.error.InvalidDataError() if self._scheme.startswith("rtsp"):
                return "its answer is not in RTSP's format; check the port, and whether it uses TLS"
            case av.error.InvalidDataError():
                return "what it sends is in no known video format; check the scheme, port and path"
            case av.error.EOFError():
                return connection_failure(ConnectionResetError(), "--source-ca")
            case av.error.ProtocolNotFoundError():
                return "that kind of URL is not supported; most start with rtsp:// or http://"
            case av.error.OSError() if self._host:
                try:  # FFmpeg calls a name that is not found an input/output error
                    socket.getaddrinfo(self._host, None)
                except socket.gaierror as not_found:
                    error = not_found
        if isinstance(error, OSError):
            return connection_failure(error, "--source-ca")
        return f"{error.strerror}; check the address and the camera's settings"


def _starts_as_mjpeg(head: bytes) -> bool:
    return head.lstrip().lower().startswith((START, b"--", b"content-"))


class _ForFfmpeg:
    """A download that ends where it fails. PyAV would print an error that passed through FFmpeg."""

    def __init__(self, body: Download, failures: list[OSError]) -> None:
        self._body, self._failures, self._has_failed = body, failures, False
        self.name, self.seekable = body.name, body.seekable
        self.seek, self.tell = body.seek, body.tell

    def read(self, size: int) -> bytes:
        try:
            return b"" if self._has_failed else self._body.read(size)
        except OSError as error:
            self._failures[:], self._has_failed = [error], True
            return b""
