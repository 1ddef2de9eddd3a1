"""Choosing a watch's topic, so that two watches never share one and each keeps its own.

The broker retains a claim under `edgescene/NAME/owner`. A name that another machine has claimed,
or that a running process answers for, is passed over for `NAME-2`, and so on.
"""

import hashlib
import itertools
import os
from contextlib import suppress
from pathlib import Path

import msgspec
from paho.mqtt.client import MQTTMessage

from edgescene.service.mqtt.broker import Connection

# A Pi's serial number outlasts a new installation, and differs between copies of one SD card.
MACHINE_IDS = [Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id")]
_HOLDER = 1.0  # seconds for a process that holds a name to answer
_ECHO = 5.0  # seconds after which the broker is taken to keep these topics from us


class Claim(msgspec.Struct, frozen=True):
    """Who has a name, or asks for it."""

    machine: str  # a hash of the machine's ID, with the name that it wanted
    camera: str  # a hash too
    process: str
    held: bool = False


class Identity:
    """One watch's search for a topic. `camera` is any text that tells it from its neighbours."""

    def __init__(self, name: str, camera: str) -> None:
        self.name = name
        self._claim = Claim(_digest(_machine_id(), name), _digest(camera), os.urandom(8).hex())

    def choose(self, connection: Connection) -> str:
        """Return the name to publish under: the one it had before, or else the first free one."""
        ours, owners = self._claim, self._owners(connection)
        here = [name for name, claim in owners.items() if claim.machine == ours.machine]
        for name in sorted(here, key=lambda name: (owners[name].camera != ours.camera, name)):
            if owners[name].process == ours.process or self._wins(connection, name, True):
                return name
        numbered = (f"{self.name}-{number}" for number in itertools.count(2))
        free = (name for name in itertools.chain([self.name], numbered) if name not in owners)
        return next(name for name in free if self._wins(connection, name, False))

    def hold(self, connection: Connection, name: str) -> None:
        """Claim a name for good. Whoever asks for it must then get this answer again."""
        held = msgspec.structs.replace(self._claim, held=True)
        connection.publish(owner_topic(name), msgspec.json.encode(held))

    def is_challenge(self, message: MQTTMessage) -> bool:
        """Say whether a message on the owner's topic is another process asking for the name."""
        claim = _decoded(message)
        return claim is not None and not claim.held and claim.process != self._claim.process

    def _owners(self, connection: Connection) -> dict[str, Claim]:
        connection.subscribe(owner_topic("+"))
        # Retained messages come first, so the echo of this one marks their end.
        connection.publish(owner_topic(self.name), self._claim.process, retain=False)
        owners = {}
        for message in connection.messages(_ECHO):
            if message.payload.decode(errors="replace") == self._claim.process:
                break
            if claim := _decoded(message):
                owners[message.topic.split("/")[1]] = claim
        return owners

    def _wins(self, connection: Connection, name: str, was_held: bool) -> bool:
        """Of those who ask at once the first wins, unless a holder answers."""
        connection.publish(owner_topic(name), msgspec.json.encode(self._claim), retain=False)
        is_first = False
        for message in connection.messages(_HOLDER):
            if message.topic != owner_topic(name) or not (claim := _decoded(message)):
                continue
            is_first = is_first or claim == self._claim
            if claim.held or not is_first:
                return False
            if not was_held:
                break
        return True


def owner_topic(name: str) -> str:
    """Return the topic on which a name is claimed."""
    return f"edgescene/{name}/owner"


def _decoded(message: MQTTMessage) -> Claim | None:
    try:
        return msgspec.json.decode(message.payload, type=Claim)
    except ValueError:
        return None


def _machine_id() -> bytes:
    for path in MACHINE_IDS:
        with suppress(OSError):
            return path.read_bytes()
    return b""  # as in a container; names are then kept apart only while both run


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(("edgescene", *parts)).encode()).hexdigest()[:16]
