"""The user and password in a URL, which people type without escapes."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

# A password may hold any of @ / ? #. So the login ends at the first @ that is followed by a host,
# and then by no further @, except in a value such as ?user=me@example.org.
_URL = re.compile(
    r"""(?P<scheme>[\w+.-]+://)
        (?:(?P<user>[^:/?\#]*)(?::(?P<password>.*?))?@)??
        (?P<rest>(?:\[[^]]+]|[^:/?\#@\s]*)(?::\d*)?(?:[/?\#][^@=]*(?:=.*)?)?)""",
    re.DOTALL | re.VERBOSE,
)


class Login(NamedTuple):
    """A user and a password, with escapes such as %40 undone."""

    user: bytes
    password: bytes


def split_login(url: str) -> tuple[str, Login | None]:
    """Split a URL into the rest and its login, if it has one."""
    parts = _URL.fullmatch(url)
    if parts is None or parts["user"] is None:
        return url, None
    typed = (parts[name] or "" for name in ("user", "password"))
    login = Login(*(unquote_to_bytes(text.encode(errors="surrogateescape")) for text in typed))
    return parts["scheme"] + parts["rest"], login


def with_login(url: str, login: Login | None) -> str:
    """Put a login into a URL, escaped for FFmpeg."""
    if login is None:
        return url
    # As few escapes as will do, since FFmpeg keeps only 127 characters of an RTSP login.
    escaped = quote(b":".join(login), safe="!$&'()*+,;=:^")
    return url.replace("://", f"://{escaped}@", 1)
