"""Answering a server's request for a login: Basic (RFC 7617) and Digest (RFC 7616).

urllib's own handlers lack SHA-256, and try a wrong password so often that cameras lock the user.
"""

import base64
import hashlib
import itertools
import re
import secrets
from collections.abc import Callable
from urllib.request import parse_http_list

from edgescene.sources.live.network.url import Login

Authorizer = Callable[[str], str]  # from the path of a GET to its Authorization header
_HASHES = {"MD5": "md5", "SHA-256": "sha256", "SHA-512-256": "sha512_256"}


def authorizer(challenges: list[str], login: Login) -> Authorizer | None:
    """Answer a 401's WWW-Authenticate headers, or return None if no method in them is known."""
    offers = _offers(", ".join(challenges))
    for method, fields in offers:
        if method == "digest" and fields.get("algorithm", "MD5").upper() in _HASHES:
            return _digest(fields, login)
    if not offers or "basic" in dict(offers):
        return lambda path: f"Basic {base64.b64encode(b':'.join(login)).decode()}"
    return None


def _offers(header: str) -> list[tuple[str, dict[str, str]]]:
    offers: list[tuple[str, dict[str, str]]] = []
    for item in parse_http_list(header):
        if start := re.match(r"([\w-]+)(\s+(?![\s=])|$)", item):
            offers.append((start[1].lower(), {}))
        name, _, value = item[start.end() if start else 0 :].partition("=")
        if offers:
            offers[-1][1][name.strip().lower()] = value.strip().strip('"')
    return offers


def _digest(fields: dict[str, str], login: Login) -> Authorizer:
    algorithm, counts = _HASHES[fields.get("algorithm", "MD5").upper()], itertools.count(1)
    # Headers are Latin-1, which keeps every byte as it is.
    user, password = (part.decode("latin-1") for part in login)
    realm, nonce = fields.get("realm", ""), fields.get("nonce", "")

    def hashed(*parts: str) -> str:
        return hashlib.new(algorithm, ":".join(parts).encode("latin-1")).hexdigest()

    def header(path: str) -> str:
        quoted = {"username": user, "realm": realm, "nonce": nonce, "uri": path}
        bare, session = {}, []
        if "qop" in fields:
            bare = {"qop": "auth", "nc": f"{next(counts):08x}"}
            quoted["cnonce"] = secrets.token_hex(8)
            session = [bare["nc"], quoted["cnonce"], "auth"]
        secret = hashed(user, realm, password)
        quoted["response"] = hashed(secret, nonce, *session, hashed("GET", path))
        if "opaque" in fields:
            quoted["opaque"] = fields["opaque"]
        if "algorithm" in fields:
            bare["algorithm"] = fields["algorithm"]
        escaped = {name: re.sub(r'["\\]', r"\\\g<0>", text) for name, text in quoted.items()}
        items = {name: f'"{text}"' for name, text in escaped.items()} | bare
        return "Digest " + ", ".join(f"{name}={text}" for name, text in items.items())

    return header
