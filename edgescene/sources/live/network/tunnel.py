"""TLS for FFmpeg's own protocols, such as RTSP, made by Python.

FFmpeg 7 cannot check an RTSP camera's certificate, later ones look for the authorities where
Debian has none, and none can trust a single certificate.
"""

import selectors
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from edgescene.sources.live.feed import READ_TIMEOUT
from edgescene.sources.live.network.tls import TlsContext

_CHUNK = 65536  # more than a TLS record, so that nothing waits inside OpenSSL unseen


@contextmanager
def tls_tunnel(host: str, port: int, tls: TlsContext) -> Iterator[int]:
    """Connect to the server, and give a loopback port that takes one plain connection to it."""
    connection = socket.create_connection((host, port), READ_TIMEOUT)
    with (
        tls.wrap_socket(connection, host) as server,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        listener.settimeout(READ_TIMEOUT)
        relay = threading.Thread(target=_relay, args=[listener, server], daemon=True)
        relay.start()
        try:
            yield listener.getsockname()[1]
        finally:
            relay.join()  # it ends when FFmpeg hangs up


def _relay(listener: socket.socket, server: ssl.SSLSocket) -> None:
    # Whatever fails here, FFmpeg finds its connection closed, and reports that.
    with suppress(OSError), listener.accept()[0] as client, selectors.DefaultSelector() as ready:
        listener.close()
        ready.register(client, selectors.EVENT_READ, (client, server))
        ready.register(server, selectors.EVENT_READ, (server, client))
        while True:
            for sender, receiver in (key.data for key, _ in ready.select()):
                server.setblocking(False)  # what has come may be part of a record, or a ticket
                try:
                    data = sender.recv(_CHUNK)
                except ssl.SSLWantReadError:
                    continue
                if not data:
                    return
                server.settimeout(READ_TIMEOUT)
                receiver.sendall(data)
