"""Names on a real broker, and what Home Assistant's own MQTT integration makes of us."""

import json
import signal
import subprocess
import threading
import zlib
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from edgescene import Frame
from edgescene.model.archive import BUILTIN
from edgescene.service.model_file import ModelFile
from edgescene.service.mqtt import Mqtt, identity
from edgescene.service.mqtt.broker import Broker
from edgescene.service.watch import Watch
from tests.service.test_watches import in_capitals
from tests.support import BLACK, FLOWER, PALACE, ROOT, eventually, running

pytestmark = pytest.mark.system


@pytest.fixture
def publisher(open_broker, model, tmp_path, monkeypatch):
    """Runs a camera called `pi` on some machine, and gives the topic at which its scene appears."""
    broker = Broker(f"127.0.0.1:{open_broker}")

    @contextmanager
    def start(machine, camera="module"):
        (tmp_path / "serial").write_text(machine)
        monkeypatch.setattr(identity, "MACHINE_IDS", [tmp_path / "serial"])
        watch = Watch(marker := f"{machine} {camera}", ModelFile([BUILTIN], lambda _: model), 5, 2)
        with (
            broker.connect() as listener,
            closing(Mqtt(broker, watch, "pi", camera, False)) as mqtt,
        ):
            listener.subscribe("edgescene/+/state")
            watch.listeners.append(mqtt.publish)
            watch.feed(Frame.from_rgb(PALACE), 5)
            fresh = (each for each in listener.messages(20) if not each.retain)
            yield next(it.topic for it in fresh if json.loads(it.payload)["name"] == marker)

    return start


def test_two_cameras_never_share_a_name_and_each_keeps_its_own(publisher):
    first, second, third = (f"edgescene/pi{number}/state" for number in ("", "-2", "-3"))
    with publisher("a") as topic, publisher("a", "webcam") as neighbour:
        assert (topic, neighbour) == (first, second)
    with publisher("b") as topic:  # while the first machine is off
        assert topic == third
    with publisher("a", "webcam") as topic:
        assert topic == second
    with publisher("a", "a new camera") as topic:
        assert topic == first


@pytest.fixture
def home_assistant(open_broker, tmp_path):
    """The states that it has written so far. It must have no complaint about MQTT."""
    if not (python := ROOT / ".venv/home-assistant/bin/python").exists():
        pytest.skip("needs Home Assistant; `make test-home-assistant` installs it")
    (tmp_path / "configuration.yaml").write_text("{}")
    script, states = Path(__file__).with_name("home_assistant.py"), []
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(
            [python, "-I", script, tmp_path, str(open_broker)], stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        reader = threading.Thread(target=lambda: states.extend(map(json.loads, process.stdout)))
        reader.start()
        try:
            eventually(lambda: states or process.poll(), 120)
            assert states == [{"entity": "mqtt", "state": "loaded"}], (tmp_path / "log").read_text()
            yield states
        finally:
            process.kill()
            reader.join()
    said = (tmp_path / "log").read_text().splitlines()
    complaints = [it for it in said if it.startswith(("WARNING:homeassistant", "ERROR"))]
    # A new label may arrive before its option has been taken in, and is then sent again.
    assert not [it for it in complaints if "Ignoring invalid option" not in it], said


def test_a_day_in_home_assistant(home_assistant, open_broker, tmp_path, taught, still_camera):
    def history(entity):
        return [each for each in home_assistant if each["entity"] == entity]

    def becomes(state, entity="sensor.garage_door_scene"):
        eventually(lambda: [each["state"] for each in history(entity)[-1:]] == [state])
        return history(entity)[-1]

    door, yard = still_camera(PALACE), still_camera(PALACE)
    (model := tmp_path / "door.edgescene").write_bytes(taught.read_bytes())
    (file := tmp_path / "settings.toml").write_text(
        f"""mqtt = "127.0.0.1:{open_broker}"\nmin-scene = 0
        [[watch]]\nname = "Garage door"\nsource = "{door.url}"\nmodel = "{model}"
        mqtt-picture = true
        [[watch]]\nname = "Yard"\nsource = "{yard.url}"\n"""
    )
    with running("--settings", file) as run:
        scene = becomes("palace")
        # As in the first release, so that a device which is installed stays the same.
        assert (
            scene["id"] == f"edgescene_Garage_door_{zlib.crc32(b'edgescene/Garage_door'):08x}_scene"
        )
        assert scene["attributes"]["options"] == ["flower", "palace", "unrecognized"]
        becomes("outdoor", "sensor.yard_setting")
        door.show(BLACK)
        assert becomes("unrecognized")["attributes"]["previous"] == "palace"
        door.show(None)
        becomes("unavailable")
        door.show(FLOWER)
        becomes("flower")
        in_capitals(taught, model)
        assert "PALACE" in becomes("FLOWER")["attributes"]["options"]
        assert history("sensor.yard_setting")[-1]["state"] == "outdoor"
        run.process.send_signal(signal.SIGKILL)
        run.process.wait()
        becomes("unavailable"), becomes("unavailable", "sensor.yard_scene")
    model.write_bytes(taught.read_bytes())
    door.show(PALACE)
    with running("--settings", file):
        becomes("palace")

    states = [each["state"] for each in history("sensor.garage_door_scene")]
    changes = [
        state for state, before in zip(states, [None, *states], strict=False) if state != before
    ]
    # When its options change, Home Assistant holds a sensor unavailable until the next message.
    assert " ".join(changes).startswith(
        "unavailable palace unrecognized unavailable flower unavailable FLOWER unavailable palace"
    )
    confidences = history("sensor.garage_door_confidence")
    assert all(it["state"] == "unavailable" or float(it["state"]) > 50 for it in confidences)
    assert confidences[-1]["attributes"]["state_class"] == "measurement"
    assert "ffd8ff" in [each.get("picture") for each in history("image.garage_door_picture")]
    assert not history("image.yard_picture") + history("sensor.garage_door_setting")
