"""Requests and replies, as plain values."""

import json
from typing import NamedTuple
from urllib.parse import parse_qsl
from wsgiref.types import WSGIEnvironment


class Reply(NamedTuple):
    """What is sent back. Only what can never change `is_lasting`, so that a browser keeps it."""

    status: int
    content: bytes
    kind: str
    is_lasting: bool = False


class RefusalError(Exception):
    """A request is not served. The message is for the person who made it."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Request:
    """A request's method, path, query and headers."""

    def __init__(self, environment: WSGIEnvironment) -> None:
        self._environment = environment
        self.method: str = environment["REQUEST_METHOD"]
        self.path: str = environment["PATH_INFO"]
        self.raw_query: str = environment.get("QUERY_STRING", "")
        self.query = dict(
            parse_qsl(self.raw_query, keep_blank_values=True, errors="surrogateescape")
        )

    def header(self, name: str) -> str:
        """Return a header, or an empty string."""
        return str(self._environment.get(f"HTTP_{name.upper().replace('-', '_')}", ""))

    def body(self) -> bytes:
        """Read the body, whose size the server has limited."""
        return bytes(self._environment["wsgi.input"].read())


def as_json(value: object, status: int = 200) -> Reply:
    """Return a reply of JSON."""
    return Reply(status, json.dumps(value).encode(), "application/json")
