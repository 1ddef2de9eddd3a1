"""The messages from which Home Assistant makes a device and its entities."""

import json
import re
import zlib
from collections.abc import Iterable

from edgescene.model.prediction import UNKNOWN
from edgescene.version import __version__

REFRESH = 30  # seconds between repeats of the state, by which Home Assistant knows that it holds
# Home Assistant would take these labels for its own words for a missing value.
_RENAMED = {UNKNOWN: "unrecognized", "unavailable": "Unavailable", "None": "none"}


def node_id(name: str, topic: str) -> str:
    """Return a device's identifier. That takes only ASCII, so a checksum keeps names apart."""
    plain = re.sub(r"[^A-Za-z0-9]", "_", name)[:40]
    return f"edgescene_{plain}_{zlib.crc32(topic.encode()):08x}"


def discovery_messages(
    name: str, topic: str, labels: Iterable[str], has_setting: bool, has_picture: bool
) -> dict[str, str]:
    """Return the payload for each discovery topic. An empty one removes its entity."""
    node, state = node_id(name, topic), f"{topic}/state"
    sensor = {"state_topic": state, "expire_after": 10 * REFRESH}
    scene = {
        "device_class": "enum",
        "options": list(dict.fromkeys(_RENAMED.get(each, each) for each in (*labels, UNKNOWN))),
        "value_template": "{{ " + f"{_RENAMED}.get(value_json.label, value_json.label)" + " }}",
        "icon": "mdi:image-search",
        # Only what changes with the scene: a new attribute fires automations too.
        "json_attributes_topic": state,
        "json_attributes_template": "{{ {'previous': "
        + f"{_RENAMED}.get(value_json.previous, value_json.previous)"
        + ", 'since': value_json.get('since')} | tojson }}",
    }
    setting = {"value_template": "{{ value_json.setting }}", "icon": "mdi:home-export-outline"}
    confidence = {
        "value_template": "{{ value_json.confidence and (100 * value_json.confidence) | round }}",
        "unit_of_measurement": "%",
        "state_class": "measurement",
        "entity_category": "diagnostic",
    }
    picture = {"image_topic": f"{topic}/picture", "content_type": "image/jpeg"}
    entities = {
        ("sensor", "scene"): sensor | scene,
        ("sensor", "setting"): sensor | setting if has_setting else None,
        ("sensor", "confidence"): sensor | confidence,
        ("image", "picture"): picture if has_picture else None,
    }
    device = {"identifiers": [node], "name": name, "model": "edgescene", "sw_version": __version__}
    messages = {}
    for (platform, entity), details in entities.items():
        common = {
            "name": entity.capitalize(),
            "unique_id": f"{node}_{entity}",
            "availability_topic": f"{topic}/availability",
            "device": device,
        }
        payload = json.dumps({**details, **common}) if details else ""
        messages[f"homeassistant/{platform}/{node}/{entity}/config"] = payload
    return messages
