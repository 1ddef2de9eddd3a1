"""Checking the certificate of a camera or a broker."""

import base64
import ipaddress
import re
import socket
import ssl
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from edgescene.errors import SettingsError

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)
WRONG_ADDRESS = 64  # OpenSSL's X509_V_ERR_IP_ADDRESS_MISMATCH


class TlsContext(ssl.SSLContext):
    """Trusts the system's authorities, or else only the certificates in the file `ca`.

    The file may hold an authority, or the server's own certificate. A server that shows that very
    certificate is trusted whatever its name and dates, which in a camera's are seldom right.

    Raises:
        SettingsError: if the file holds no certificate.
    """

    def __new__(cls, ca: Path | None = None) -> Self:
        """Make a client's context. `SSLContext` takes its protocol here."""
        return super().__new__(cls, ssl.PROTOCOL_TLS_CLIENT)

    def __init__(self, ca: Path | None = None) -> None:
        self._trusted = _certificates(ca) if ca else []

    def wrap_socket(  # type: ignore[override]
        self, sock: socket.socket, server_hostname: str, **_: Any
    ) -> ssl.SSLSocket:
        """A connection whose handshake is done, and whose server is trusted."""
        if not self._trusted:
            return self._system.wrap_socket(sock, server_hostname=server_hostname)
        address, timeout = sock.getpeername()[:2], sock.gettimeout()
        secured = _unchecked().wrap_socket(sock, server_hostname=server_hostname)
        if secured.getpeercert(binary_form=True) in self._trusted:
            return secured
        secured.close()  # OpenSSL checks a chain only during a handshake, so it takes another
        return self._signed(socket.create_connection(address, timeout), server_hostname)

    @cached_property
    def _system(self) -> ssl.SSLContext:
        return _checking()  # slow, as it reads every authority

    def _signed(self, sock: socket.socket, host: str) -> ssl.SSLSocket:
        context = _checking(b"".join(self._trusted))
        # These often have the IP address as the common name, where OpenSSL does not look for it.
        address = _ip_address(host)
        context.check_hostname = address is None
        secured = context.wrap_socket(sock, server_hostname=host)
        if address and address not in map(_ip_address, _names(secured.getpeercert())):
            secured.close()
            error = ssl.SSLCertVerificationError()
            error.verify_code, error.verify_message = WRONG_ADDRESS, "IP address mismatch"
            raise error
        return secured


def _checking(authorities: bytes | None = None) -> ssl.SSLContext:
    context = ssl.create_default_context(cadata=authorities)
    # Python 3.13 made strictness the default, which refuses most home-made authorities.
    context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _unchecked() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_ciphers("DEFAULT")  # OpenSSL's list: Python's lacks those of older cameras
    return context


def _names(certificate: Any) -> list[str]:
    """Its alternative names, or if it has none its common name."""
    alternatives = [name for _, name in certificate.get("subjectAltName", ())]
    subject = [pair for part in certificate["subject"] for pair in part]
    return alternatives or [name for key, name in subject if key == "commonName"]


def _ip_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _certificates(path: Path) -> list[bytes]:
    """Those in a PEM or DER file, each as DER."""
    try:
        content = path.read_bytes()
        found = [base64.b64decode(block) for block in _PEM.findall(content)] or [content]
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=b"".join(found))
    except (ssl.SSLError, ValueError) as error:
        raise SettingsError(
            f"{path}: not a certificate in PEM or DER form; give the certificate, not its key"
        ) from error
    except OSError as error:
        raise SettingsError(
            f"{path}: {error.strerror}; check the path and its permissions"
        ) from error
    return found
