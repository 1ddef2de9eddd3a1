"""Publishing a watch's scene to an MQTT broker, as a device in Home Assistant."""

import json
import logging
import threading
import time
import zlib
from typing import NamedTuple

from paho.mqtt.client import MQTTMessage

from edgescene.model.model import Model
from edgescene.model.tracker import Reading
from edgescene.outputs.records import event_record
from edgescene.service.mqtt.broker import Broker, BrokerError, Connection, Will
from edgescene.service.mqtt.discovery import REFRESH, discovery_messages
from edgescene.service.mqtt.identity import Identity, owner_topic
from edgescene.service.sinks import named
from edgescene.service.snapshots import picture_of
from edgescene.service.watch import Watch
from edgescene.util.escape import for_file_name

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 1, 8  # seconds before connecting again
_SETTLING = 1.0  # seconds for Home Assistant to take in new labels; it drops a state that is none
_CLOSING = 3.0  # seconds
_STOP = object()


class _State(NamedTuple):
    reading: Reading
    event: Reading  # with which this scene began
    model: Model


class Mqtt:
    """A sink that publishes the scene from a thread of its own, and reconnects by itself.

    Nothing is queued while the broker is away: on its return it gets the present state. Each watch
    has its own connection, since a connection has only one last will.

    Args:
        camera: any text that tells this watch from others of its name on this machine.
        picture: whether to publish a picture of each change.
    """

    def __init__(self, broker: Broker, watch: Watch, name: str, camera: str, picture: bool) -> None:
        self._broker, self._watch, self._name, self._picture = broker, watch, name, picture
        self._identity = Identity(for_file_name(name), camera)
        self._latest: _State | None = None
        self._connection: Connection | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def publish(self, reading: Reading) -> None:
        """Keep a reading, and have it sent if the scene or the model has changed."""
        last, model = self._latest, self._watch.model
        event = reading if reading.changed or not last else last.event
        self._latest = _State(reading, event, model)
        is_news = reading.changed or not last or last.model is not model
        if is_news and (connection := self._connection):
            connection.post(self._latest)

    def close(self) -> None:
        """Send what is left, mark the camera as offline, and disconnect."""
        self._closing.set()
        if connection := self._connection:
            connection.post(_STOP)
        self._thread.join(_CLOSING)

    def _work(self) -> None:
        pause, told = 0, self._identity.name
        while not self._closing.wait(pause):
            started = time.monotonic()
            try:
                with self._broker.connect() as connection:  # a will must name its topic beforehand
                    name = self._identity.choose(connection)
                    self._identity.hold(connection, name)
                if name != told:
                    log.warning(
                        "another camera has the name %r in MQTT, so this one is %r; give each a"
                        " name of its own",
                        self._identity.name,
                        told := name,
                    )
                self._serve(name)
            except BrokerError as error:
                self._broker.warn(error)
            has_lasted = time.monotonic() - started > REFRESH
            pause = _FIRST_PAUSE if has_lasted or not pause else min(2 * pause, _LONGEST_PAUSE)

    def _serve(self, name: str) -> None:
        shown = self._name + name.removeprefix(self._identity.name)
        # A fixed ID makes the broker drop a dead connection now, whose will would else come later.
        client_id, topic = f"edgescene{zlib.crc32(name.encode()):08x}", f"edgescene/{name}"
        with self._broker.connect(
            client_id, Will(f"{topic}/availability", "offline")
        ) as connection:
            device = _Device(connection, shown, topic, self._picture, self._watch)
            connection.subscribe("homeassistant/status")
            connection.subscribe(owner_topic(name))
            self._identity.hold(connection, name)
            self._connection = connection
            try:
                device.send(self._latest)
                if self._closing.is_set():
                    return
                while (item := connection.receive(device.due - time.monotonic())) is not _STOP:
                    if not isinstance(item, MQTTMessage):
                        device.send(item if isinstance(item, _State) else self._latest)
                    elif item.payload == b"online":  # Home Assistant has started again
                        device.forget()
                    elif self._identity.is_challenge(item):
                        self._identity.hold(connection, name)
            finally:
                self._connection = None


class _Device:
    """What has been said on one connection."""

    def __init__(
        self, connection: Connection, name: str, topic: str, picture: bool, watch: Watch
    ) -> None:
        self._publish, self._name, self._topic = connection.publish, name, topic
        self._has_picture, self._watch = picture, watch
        self._announced: dict[str, str] = {}
        self._pictured: Reading | None = None
        self._recent: list[str] = []  # the label that Home Assistant may still be showing
        self.due = 0.0
        if not picture:
            self._publish(f"{topic}/picture", b"")  # one from an earlier run is not left there

    def forget(self) -> None:
        self._announced, self.due = {}, 0.0

    def send(self, state: _State | None) -> None:
        is_new = self._announce(state.model if state else self._watch.model)
        self.due = time.monotonic() + (_SETTLING if is_new else REFRESH)
        # In this order, only the state of a camera that is online is ever available.
        if not (state and state.reading.label):
            self._publish(f"{self._topic}/availability", "offline")
        if state is None:
            return
        reading, event, _ = state
        if self._has_picture and event is not self._pictured and event.frame:
            self._pictured = event
            self._publish(f"{self._topic}/picture", picture_of(event.frame, self._watch.mount))
        record = event_record(reading) | {"since": event_record(event)["time"]}
        self._publish(f"{self._topic}/state", json.dumps(named(record, self._watch.name)))
        if reading.label and (self._recent or not is_new):  # or it may show an earlier run's
            self._publish(f"{self._topic}/availability", "online")
            self._recent = [*self._recent, reading.label] if is_new else [reading.label]

    def _announce(self, model: Model) -> bool:
        # An entity whose state is not among its options is an error there.
        labels, has_setting = [*model.labels, *self._recent], bool(model.manifest.settings)
        messages = discovery_messages(
            self._name, self._topic, labels, has_setting, self._has_picture
        )
        is_new, self._announced = messages != self._announced, messages
        if is_new:
            for topic, payload in messages.items():
                self._publish(topic, payload)
        return is_new
