"""Publishing the scene to an MQTT broker, with Home Assistant's discovery messages."""

import json
import logging
import os
import re
import sys
import threading
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from edgescene.device.loop import Reading
from edgescene.errors import SettingsError
from edgescene.outputs.records import event_record
from edgescene.sources.live.feed import without_secrets
from edgescene.sources.live.network.failures import TIMED_OUT, connection_failure
from edgescene.sources.live.network.tls import TlsContext
from edgescene.sources.live.network.url import split_login
from edgescene.util.escape import for_file_name
from edgescene.version import __version__

log = logging.getLogger(__name__)

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_REFRESH = 30  # seconds between repeats of the state, by which Home Assistant knows that it holds
_KEEP_ALIVE_TIMEOUT = 0x8D  # MQTT's reason code
_SENSORS: dict[str, dict[str, object]] = {
    "scene": {"value_template": "{{ value_json.label }}", "icon": "mdi:image-search"},
    "setting": {"value_template": "{{ value_json.setting }}", "icon": "mdi:home-export-outline"},
    "confidence": {
        "value_template": "{{ (100 * (value_json.confidence or 0)) | round }}",
        "unit_of_measurement": "%",
        "entity_category": "diagnostic",
    },
}


class Mqtt:
    """A sink that publishes the scene to a broker, and reconnects by itself.

    Nothing is queued while the broker is away: on its return it gets the present state.
    """

    def __init__(self, url: str, name: str, authority: Path | None = None) -> None:
        self._broker, self._name = without_secrets(url), name
        self._topic = f"edgescene/{for_file_name(name)}"
        self._state, self._availability = f"{self._topic}/state", f"{self._topic}/availability"
        self._latest: Reading | None = None
        self._sent, self._warnings, self._lock = 0.0, set[str](), threading.Lock()
        self._is_refused = False

        client = self._client = Client(CallbackAPIVersion.VERSION2)
        address, login = split_login(url if "://" in url else f"mqtt://{url}")
        try:
            parts = urlsplit(address)
            client.connect_async(parts.hostname or "", parts.port or _PORTS[parts.scheme], 15)
            client.host.encode("idna")  # or the network thread would die of it
            if parts.scheme not in _PORTS or "@" in address:
                raise ValueError
        except (KeyError, ValueError):
            raise SettingsError(
                f"{self._broker}: not a broker's address; write mqtt://USER:PASSWORD@HOST:PORT or"
                " mqtts://"
            ) from None
        if parts.path.strip("/") or parts.query or parts.fragment:
            log.warning(
                "%s: what follows the port is not used; --name sets the topic", self._broker
            )
        password = (login and login.password) or os.environb.get(b"EDGESCENE_MQTT_PASSWORD")
        if login and login.user:
            # paho takes bytes too, and a password need not be UTF-8.
            client.username_pw_set(login.user.decode(errors="replace"), password)  # type: ignore[arg-type]
        elif password:
            log.warning("%s: the password is not used, as it has no USER@ before it", self._broker)
        if parts.scheme == "mqtts":
            client.tls_set_context(TlsContext(authority))
        elif authority:
            raise SettingsError("a certificate is given for a broker without TLS; write mqtts://")
        client.will_set(self._availability, "offline", retain=True)
        client.reconnect_delay_set(1, 8)
        client.on_connect, client.on_message = self._on_connect, self._on_message
        client.on_connect_fail, client.on_disconnect = self._on_connect_fail, self._on_disconnect
        client.loop_start()

    def publish(self, reading: Reading) -> None:
        """Send the state if it has changed, or is due to be repeated."""
        self._latest = reading
        if reading.changed or time.monotonic() - self._sent > _REFRESH:
            self._publish_state()

    def close(self) -> None:
        """Mark the camera as offline, and disconnect."""
        with self._lock:
            self._latest = None
        with suppress(RuntimeError):  # it is not connected, and so its last will has said this
            self._client.publish(self._availability, "offline", 1, True).wait_for_publish(2)
        self._client.disconnect()

    def _on_connect(self, client: Client, _: object, flags: Any, reason: Any, *rest: Any) -> None:
        self._is_refused = reason.is_failure
        if self._is_refused:
            self._warn_once(f"the login is refused ({reason}); check the user and password")
            return
        if self._warnings:
            log.warning("%s is back", self._broker)
        self._warnings.clear()
        client.subscribe("homeassistant/status")
        self._announce()

    def _on_connect_fail(self, *_: object) -> None:
        error = sys.exception()  # paho does not pass it, but calls this while handling it
        assert isinstance(error, OSError)
        self._warn_once(connection_failure(error, "--mqtt-ca"))

    def _on_disconnect(
        self, client: Client, _: object, flags: Any, reason: Any, *rest: Any
    ) -> None:
        if reason == _KEEP_ALIVE_TIMEOUT:
            self._warn_once(TIMED_OUT)
        elif reason.is_failure and not self._is_refused:
            self._warn_once(connection_failure(ConnectionResetError(), "--mqtt-ca"))

    def _on_message(self, client: Client, _: object, message: Any) -> None:
        if message.payload == b"online":  # Home Assistant has started again
            self._announce()

    def _announce(self) -> None:
        # Its identifiers take only ASCII, so a checksum keeps other names apart.
        plain = re.sub(r"[^A-Za-z0-9]", "_", self._name)[:40]
        node = f"edgescene_{plain}_{zlib.crc32(self._topic.encode()):08x}"
        device = {
            "identifiers": [node],
            "name": self._name,
            "model": "edgescene",
            "sw_version": __version__,
        }
        for sensor, details in _SENSORS.items():
            config = details | {
                "name": sensor.capitalize(),
                "unique_id": f"{node}_{sensor}",
                "state_topic": self._state,
                "availability_topic": self._availability,
                "expire_after": 10 * _REFRESH,
                "device": device,
            }
            self._retain(f"homeassistant/sensor/{node}/{sensor}/config", json.dumps(config))
        self._publish_state()

    def _publish_state(self) -> None:
        """The state goes first, so that an old label is never marked as available."""
        with self._lock:
            self._sent, reading = time.monotonic(), self._latest
            if reading:
                self._retain(self._state, json.dumps(event_record(reading)))
            self._retain(self._availability, reading.status if reading else "offline")

    def _retain(self, topic: str, payload: str) -> None:
        self._client.publish(topic, payload, retain=True)

    def _warn_once(self, message: str) -> None:
        """Each cause is given once in an outage."""
        if message not in self._warnings:
            log.warning("%s: %s (trying again until it answers)", self._broker, message)
        self._warnings.add(message)
