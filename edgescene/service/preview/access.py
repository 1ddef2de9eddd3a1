"""Who may see the page, and who may change anything through it."""

import hmac
import ipaddress
import socket
from urllib.parse import unquote_to_bytes, urlsplit

from edgescene.errors import SettingsError
from edgescene.service.preview.http import RefusalError, Request

_SHORTEST_TOKEN = 8
_WHERE = "It is preview-token in the settings file, or --preview-token."


class Access:
    """The rules for a server that listens on `host`. Each check raises `RefusalError`."""

    def __init__(self, host: str, token: str | None) -> None:
        if token is not None and len(token) < _SHORTEST_TOKEN:
            raise SettingsError(f"the preview's token needs {_SHORTEST_TOKEN} characters or more")
        if not (token or _is_loopback(host)):
            raise SettingsError(
                f"on {host} others could watch the camera; give --preview-token, or leave out"
                " --preview-address"
            )
        self._host, self._token = host, token and token.encode(errors="surrogateescape")

    def check_host(self, request: Request) -> None:
        """Against DNS rebinding, a Host header must be one of our names or an IP address."""
        if not self._is_ours(request.header("Host")):
            raise RefusalError(403, "That is not this machine's name. Use its IP address.")

    def check_token(self, request: Request) -> None:
        """Require the token, if there is one, in the query or as a bearer's."""
        if not self._token:
            return
        scheme, _, credentials = request.header("Authorization").partition(" ")
        given = [credentials.strip().encode("latin-1")] if scheme.lower() == "bearer" else []
        # People paste a token into the address as it is, whatever &, + and % it holds.
        if rest := f"&{request.raw_query}".partition("&token=")[2].encode("latin-1"):
            for typed in (rest, rest.partition(b"&")[0]):
                given += [
                    typed,
                    unquote_to_bytes(typed),
                    unquote_to_bytes(typed.replace(b"+", b" ")),
                ]
        if not any(hmac.compare_digest(each, self._token) for each in given):
            problem = "The token is wrong." if given else "This needs the token, as ?token=..."
            raise RefusalError(401, f"{problem} {_WHERE}")

    def check_origin(self, request: Request) -> None:
        """Without a token, only the page itself may change anything, and no other site."""
        if not self._token and request.header("Origin") != f"http://{request.header('Host')}":
            raise RefusalError(403, "Only the page itself, or a request with a token, may do that.")

    def _is_ours(self, header: str) -> bool:
        try:
            host = urlsplit(f"//{header}").hostname or ""
            if _is_loopback(self._host):
                return _is_loopback(host)
            own = socket.gethostname().lower()
            names = "localhost", self._host, own, f"{own}.local"
            return host in names or bool(ipaddress.ip_address(host))
        except ValueError:
            return False


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
