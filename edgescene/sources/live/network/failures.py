"""Why a connection to a camera or a broker failed, as the cause and then the next step."""

import socket
import ssl
from http import HTTPStatus

from edgescene.sources.live.network.tls import WRONG_ADDRESS

TIMED_OUT = "timed out, with no answer; check the address and the network"
_WRONG_NAME, _OUT_OF_DATE = (62, WRONG_ADDRESS), (9, 10)  # OpenSSL's X509_V_ERR codes
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class StreamError(OSError):
    """A failure that is already in words. Whoever catches it adds the stream's name."""


def connection_failure(error: OSError, ca_option: str) -> str:
    """Explain a network error. `ca_option` is the option that names a certificate."""
    match error:
        case StreamError():
            return str(error)
        case ssl.SSLCertVerificationError():
            if error.verify_code in _WRONG_NAME:
                step = "use the name that it was made for, or give the certificate itself"
            elif error.verify_code in _OUT_OF_DATE:
                step = "check this machine's clock, or give the certificate itself"
            else:
                step = "give that certificate, or its authority's,"
            reason = error.verify_message.rstrip(".")
            return f"its certificate is not trusted ({reason}); {step} as {ca_option} FILE"
        case ssl.SSLError():
            reason = (error.reason or "cut short").lower().replace("_", " ")
            return f"the TLS connection failed ({reason}); check that this port uses TLS"
        case socket.gaierror():
            return f"its host name is not found ({error.strerror}); check it, or use an IP address"
        case ConnectionRefusedError():
            return "the connection is refused; check the port, and that its server is turned on"
        case ConnectionError():
            return "it closed the connection; check the port, and whether that uses TLS"
        case TimeoutError():
            return TIMED_OUT
    return f"{error.strerror or error}; check the address and the network"


def status_failure(status: int, has_login: bool) -> str:
    """Explain an HTTP or RTSP status that is no success."""
    reason = f"{status} {_PHRASES.get(status, '')}".strip()
    if status == HTTPStatus.UNAUTHORIZED and not has_login:
        return f"it needs a login ({reason}); write USER:PASSWORD@ before the host"
    if status == HTTPStatus.UNAUTHORIZED:
        return f"the login is refused ({reason}); check the user and password, with %25 for a %"
    if status == HTTPStatus.FORBIDDEN:
        return f"access is refused ({reason}); check the login, and that this user may watch"
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"it answers {reason}; it may be busy with other viewers"
    return f"it answers {reason}; check the path against the camera's manual"
