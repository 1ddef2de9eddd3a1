"""An MQTT broker's address and login, and connections to it that are used from one thread."""

import logging
import os
import queue
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from edgescene.errors import SettingsError
from edgescene.sources.live.feed import without_secrets
from edgescene.sources.live.network.failures import TIMED_OUT, connection_failure
from edgescene.sources.live.network.tls import TlsContext
from edgescene.sources.live.network.url import split_login

log = logging.getLogger(__name__)

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_KEEP_ALIVE = 15  # seconds
_KEEP_ALIVE_TIMEOUT = 0x8D  # MQTT's reason code


class BrokerError(Exception):
    """The connection has failed. The message is the cause."""


class Will(NamedTuple):
    """What the broker is to publish and retain if the connection is lost."""

    topic: str
    payload: str


class Connection:
    """One connection. What arrives, and what other threads `post`, waits for `receive`."""

    def __init__(self, client: Client) -> None:
        self._client, self._inbox = client, queue.SimpleQueue[object]()
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_message = lambda client, _, message: self.post(message)

    def post(self, item: object) -> None:
        """Hand something to the thread that receives."""
        self._inbox.put(item)

    def receive(self, timeout: float) -> object:
        """Return a message, a posted item, or None after `timeout`; or raise `BrokerError`."""
        try:
            item = self._inbox.get(timeout=max(0, timeout))
        except queue.Empty:
            return None
        if isinstance(item, BrokerError):
            raise item
        return item

    def messages(self, seconds: float) -> Iterator[MQTTMessage]:
        """Yield the messages that arrive within that time."""
        deadline = time.monotonic() + seconds
        while isinstance(message := self.receive(deadline - time.monotonic()), MQTTMessage):
            yield message

    def subscribe(self, topic: str) -> None:
        """Ask for a topic's retained message and for later ones."""
        self._client.subscribe(topic)

    def publish(self, topic: str, payload: str | bytes, retain: bool = True) -> None:
        """Send a message, which by default the broker keeps for later subscribers."""
        self._client.publish(topic, payload, retain=retain)

    def _on_connect(self, client: Client, _: object, flags: Any, reason: Any, *rest: Any) -> None:
        refusal = BrokerError(f"the login is refused ({reason}); check the user and password")
        self.post(refusal if reason.is_failure else self)

    def _on_disconnect(self, client: Client, _: object, __: Any, reason: Any, *rest: Any) -> None:
        is_silent = reason == _KEEP_ALIVE_TIMEOUT
        reset = connection_failure(ConnectionResetError(), "--mqtt-ca")
        self.post(BrokerError(TIMED_OUT if is_silent else reset))


class Broker:
    """A broker, which all the watches share.

    Raises:
        SettingsError: if the URL or the certificate cannot be used.
    """

    def __init__(self, url: str, authority: Path | None = None) -> None:
        self._name, self._warnings = without_secrets(url), set[str]()
        address, login = split_login(url if "://" in url else f"mqtt://{url}")
        try:
            parts = urlsplit(address)
            self._host, self._port = parts.hostname or "", parts.port or _PORTS[parts.scheme]
            if not self._host.encode("idna") or parts.scheme not in _PORTS or "@" in address:
                raise ValueError
        except (KeyError, ValueError):
            raise SettingsError(
                f"{self._name}: not a broker's address; write mqtt://USER:PASSWORD@HOST:PORT or"
                " mqtts://"
            ) from None
        if parts.path.strip("/") or parts.query or parts.fragment:
            log.warning("%s: what follows the port is not used; --name sets the topic", self._name)
        self._user = login.user.decode(errors="replace") if login else ""
        self._password = (login and login.password) or os.environb.get(b"EDGESCENE_MQTT_PASSWORD")
        if self._password and not self._user:
            log.warning("%s: the password is not used, as it has no USER@ before it", self._name)
        if authority and parts.scheme != "mqtts":
            raise SettingsError("a certificate is given for a broker without TLS; write mqtts://")
        self._tls = TlsContext(authority) if parts.scheme == "mqtts" else None

    @contextmanager
    def connect(self, client_id: str = "", will: Will | None = None) -> Iterator[Connection]:
        """Connect and log in, or raise `BrokerError`. The will is sent on leaving the block too."""
        client = Client(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        if self._user:
            # paho takes bytes too, and a password need not be UTF-8.
            client.username_pw_set(self._user, self._password)  # type: ignore[arg-type]
        if self._tls:
            client.tls_set_context(self._tls)
        if will:
            client.will_set(*will, retain=True)
        connection = Connection(client)
        try:
            client.connect(self._host, self._port, _KEEP_ALIVE)
        except OSError as error:
            raise BrokerError(connection_failure(error, "--mqtt-ca")) from None
        client.loop_start()
        try:
            if not connection.receive(_KEEP_ALIVE):
                raise BrokerError(TIMED_OUT)
            self._note_return()
            yield connection
        finally:
            if will:
                with suppress(RuntimeError):  # it is not connected, so the broker has sent it
                    client.publish(*will, qos=1, retain=True).wait_for_publish(2)
            client.disconnect()
            client.loop_stop()
            # They refer to the connection, and paho closes its sockets only when it is collected.
            client.on_connect = client.on_disconnect = client.on_message = None

    def warn(self, error: BrokerError) -> None:
        """Log why a connection has failed, once for each cause in an outage."""
        if str(error) not in self._warnings:
            self._warnings.add(str(error))
            log.warning("%s: %s (trying again until it answers)", self._name, error)

    def _note_return(self) -> None:
        warnings, self._warnings = self._warnings, set()
        if warnings:
            log.warning("%s is back", self._name)
