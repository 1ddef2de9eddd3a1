"""HTTP and HTTPS, by Python and not FFmpeg, so that certificates are checked alike everywhere."""

import io
import os
import re
import string
import urllib.request
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from urllib.error import URLError
from urllib.parse import quote, urljoin, urlsplit

from edgescene.sources.live.feed import READ_TIMEOUT
from edgescene.sources.live.network.failures import StreamError, status_failure
from edgescene.sources.live.network.http_auth import Authorizer, authorizer
from edgescene.sources.live.network.tls import TlsContext
from edgescene.sources.live.network.url import split_login
from edgescene.version import __version__

_REDIRECTS, _MOST_REDIRECTS = (301, 302, 303, 307, 308), 8
_HEAD = 16  # bytes that tell what a body is


class WebClient:
    """Fetches from one camera. Its login goes to no other host, and never from https to http.

    Its methods raise OSError.
    """

    def __init__(self, url: str, tls: TlsContext) -> None:
        self.url, self._login = split_login(url)
        self._authorize: Authorizer | None = None
        self._opener = urllib.request.OpenerDirector()  # with no handler for file: or ftp:
        for handler in (
            urllib.request.ProxyHandler(),
            urllib.request.HTTPHandler(),
            urllib.request.HTTPSHandler(context=tls),
            urllib.request.HTTPCookieProcessor(),
        ):
            self._opener.add_handler(handler)

    def get(self, url: str, start: int = 0) -> HTTPResponse:
        """A successful response from byte `start` on, after any login and redirections."""
        try:
            return self._followed(url, start)
        except OSError:
            raise  # a certificate's error is a ValueError too
        except ValueError:
            raise StreamError("it, or where it leads, is not a valid address; check it") from None

    def _followed(self, url: str, start: int) -> HTTPResponse:
        for _ in range(_MOST_REDIRECTS):
            response = self._logged_in(url, start)
            if response.status < HTTPStatus.MULTIPLE_CHOICES:
                return response
            response.close()
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                raise StreamError(status_failure(response.status, bool(self._login)))
            url = split_login(urljoin(url, response.headers["Location"]))[0]
        raise StreamError("it redirects in a circle; check the address")

    def _logged_in(self, url: str, start: int) -> HTTPResponse:
        response = self._request(url, start)
        if response.status != HTTPStatus.UNAUTHORIZED or not (self._login and self._is_ours(url)):
            return response
        response.close()
        self._authorize = authorizer(response.headers.get_all("WWW-Authenticate", []), self._login)
        if self._authorize is None:
            raise StreamError(
                "its kind of login is not supported; set the camera to Basic or Digest"
            )
        return self._request(url, start)

    def _request(self, url: str, start: int) -> HTTPResponse:
        if not re.match(r"(?i)https?://", url):
            raise StreamError(
                "it leads to something that is not plain HTTP; give the stream's own URL"
            )
        host, path = re.split(r"(?<![:/])(?=[/?#]|$)", url, maxsplit=1)
        path, mark, query = quote(os.fsencode(path), safe=string.punctuation).partition("?")
        # In a query, a # is part of a password.
        address = f"{host}{path or '/'}{mark}{query.replace('#', '%23')}"
        request = urllib.request.Request(address)
        request.add_header("User-Agent", f"edgescene/{__version__}")
        request.add_header("Range", f"bytes={start}-")  # the answer tells whether it can seek
        if self._authorize and self._is_ours(url):
            request.add_header("Authorization", self._authorize(request.selector))
        try:
            response: HTTPResponse = self._opener.open(request, timeout=READ_TIMEOUT)
        except URLError as error:
            raise error.reason if isinstance(error.reason, OSError) else error from None
        except ConnectionError:
            raise  # some are an HTTPException too
        except HTTPException:
            raise StreamError("it does not answer in HTTP; check the scheme and the port") from None
        return response

    def _is_ours(self, url: str) -> bool:
        ours, other = urlsplit(self.url), urlsplit(url)
        return other.hostname == ours.hostname and other.scheme in (ours.scheme, "https")


class Download(io.RawIOBase):
    """The body of a response, as a file that can seek if the server allows it.

    Attributes:
        name: the URL, after redirections.
        head: the first bytes.
        size: in bytes, if it is stated.
    """

    def __init__(self, client: WebClient, url: str) -> None:
        self._client = client
        self._response: HTTPResponse | None = None
        self._response = response = client.get(url)
        self.name, self.content_type = response.url, response.headers.get_content_type()
        if self.content_type.startswith("multipart/"):
            response.length = None  # some boards state 0, or the length of their first picture
        self.size = response.length
        self._can_seek = bool(self.size) and response.status == HTTPStatus.PARTIAL_CONTENT
        self._position, self.head = 0, b""
        while len(self.head) < _HEAD and (data := self._receive(_HEAD - len(self.head))):
            self.head += data

    def read(self, size: int | None = -1) -> bytes:
        """What has arrived, up to `size` bytes. It waits only if that is nothing."""
        if size is None or size < 0:
            return self.readall()
        data = self.head[self._position :][:size] or self._receive(size)
        self._position += len(data)
        return data

    def seekable(self) -> bool:
        """Say whether the server takes requests for ranges."""
        return self._can_seek

    def tell(self) -> int:
        """Return the position in the body."""
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Move to a position, which the next read requests from the server."""
        position = offset + (0, self._position, self.size or 0)[whence]
        if position != self._position:
            self._hang_up()  # the next read asks for the new range
            self._position = position
        return position

    def close(self) -> None:
        """Close the connection."""
        self._hang_up()
        super().close()

    def _receive(self, size: int) -> bytes:
        if self._response is None:
            if self._position >= (self.size or 0):
                return b""
            self._response = self._client.get(self.name, self._position)
        try:
            data = self._response.read1(size)
        except HTTPException as error:  # a chunk is cut short
            raise ConnectionResetError from error
        if not data and self._response.length:
            raise ConnectionResetError
        return data

    def _hang_up(self) -> None:
        if self._response:
            self._response.close()
        self._response = None
