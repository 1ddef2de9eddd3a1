"""Teaching a running service, by the requests that the page makes."""

import http.client
import json
import os
import signal
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.cameras import get
from tests.fixed_camera import DOOR, HEIGHT, WIDTH, door_pictures, view, write_pictures
from tests.support import PALACE, edgescene, eventually, free_port, running


class Page:
    def __init__(self, port):
        self.port = port

    def post(self, body, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("POST", "/teach", body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def act(self, action, status=200, **details):
        body = json.dumps({"action": action, **details})
        reply = self.post(body, Origin=f"http://127.0.0.1:{self.port}")
        assert reply[0] == status, reply
        return json.loads(reply[1]) if status == 200 else reply[1]

    def state(self):
        return json.loads(get(self.port, "/state")[1])

    def teaching(self):
        return self.state()["teaching"]

    def trained(self):
        eventually(lambda: not self.teaching()["training"]["is_running"], 100)
        return self.teaching()["training"]


@contextmanager
def teaching(camera, folder, *options):
    port = free_port()
    arguments = "--source", camera.url, "--teach", folder, "--preview-address", port
    with running(*arguments, "--min-scene", 0, *options) as run:
        run.next()
        eventually(lambda: get(port, "/health")[0] == 200)
        yield Page(port), run


def test_only_the_page_may_change_anything_and_bad_requests_are_explained(tmp_path, still_camera):
    with teaching(still_camera(PALACE), tmp_path) as (page, _):
        body, own = '{"action": "record", "label": "a"}', f"http://127.0.0.1:{page.port}"
        for origin in ("null", "http://other.example", "http://127.0.0.1:1"):
            assert page.post(body, Origin=origin)[0] == 403
        assert (page.post(body)[0], get(page.port, "/teach?action=record")[0]) == (403, 404)
        assert page.post("", Origin=own, **{"Content-Length": "300000"})[0] == 413
        for broken in ("", "[]", '{"action": "fly"}', '{"action": "move", "pictures": "a"}'):
            assert page.post(broken, Origin=own)[0] == 400
        assert "slashes" in page.act("record", 409, label="../a")
        assert "from 0 to 1" in page.act("region", 409, region=[0, 0, 640, 480])
        assert "record a label first" in page.act("train", 409)
        assert "too old" in page.act("correct", 409, frame="then", label="a")
        assert "nothing to undo" in page.act("undo", 409)
        assert get(page.port, "/picture.jpg?name=../settings.jpg")[0] == 409
        assert page.teaching()["labels"] == []


@pytest.mark.system
def test_a_training_that_fails_is_killed_or_is_cancelled_leaves_the_model(tmp_path, still_camera):
    random = np.random.default_rng(0)
    folder = write_pictures(tmp_path / "door", door_pictures(random))
    with teaching(still_camera(view(True)), folder) as (page, run):
        page.act("train")
        assert page.trained()["has_succeeded"] and run.next()["label"] == "open"
        model = (folder / "model.edgescene").read_bytes()

        def worker():
            listed = Path(f"/proc/{run.process.pid}/task").glob("*/children")
            return [int(each) for path in listed for each in path.read_text().split()]

        page.act("train")
        (process,) = eventually(worker)
        eventually(lambda: os.getpriority(os.PRIO_PROCESS, process) == 19)
        os.kill(process, signal.SIGKILL)
        assert "cut short" in page.trained()["error"]
        page.act("train"), page.act("cancel")
        assert (page.trained()["error"], worker()) == (None, [])
        for path in folder.glob("open/*"):
            (folder / "closed" / path.name).write_bytes(path.read_bytes())
        page.act("train")
        assert "no better than chance" in page.trained()["error"]
        assert (page.state()["scene"], len(page.state()["events"])) == ("open", 2)
    assert (folder / "model.edgescene").read_bytes() == model


@pytest.mark.system
def test_a_camera_on_its_side_with_a_drawn_region_a_restart_and_export(tmp_path, still_camera):
    camera, folder = still_camera(np.rot90(view(False))), tmp_path / "door"
    options = "--rotate", 90, "--snapshots", tmp_path / "shots"
    door = np.array([DOOR, np.add(DOOR, (44, 62))]) / (WIDTH, HEIGHT)
    with teaching(camera, folder, *options) as (page, _):
        for is_open, label in enumerate(["closed", "open"]):
            camera.show(np.rot90(view(is_open)))
            eventually(lambda until=camera.requests + 3: camera.requests > until)
            page.act("record", label=label)
            eventually(lambda: page.teaching()["recording"]["count"] >= 3)
        page.act("region", region=door.ravel().tolist()), page.act("train")
        assert page.trained()["has_succeeded"]
    with teaching(camera, folder, *options) as (page, run):
        state = page.state()
        assert (state["scene"], state["teaching"]["model"]["is_current"]) == ("open", True)
        assert state["outline"][::2] == pytest.approx(door, abs=0.002)
        camera.show(np.rot90(view(False)))
        assert run.next()["label"] == "closed"
    for path in (*folder.glob("open/*/*"), *tmp_path.glob("shots/*")):  # whole and upright
        with Image.open(path) as picture:
            assert picture.size == (WIDTH, HEIGHT)
    result = edgescene("export", "--data", folder, "--output", tmp_path / "again.edgescene")
    assert (result.returncode, "found 2 labels" in result.stderr) == (0, True), result.stderr


@pytest.mark.system
def test_a_correction_keeps_the_region_and_says_if_it_was_not_enough(tmp_path, still_camera):
    shots = door_pictures(np.random.default_rng(0), count=30)
    with teaching(still_camera(shots["open"][0]), write_pictures(tmp_path, shots)) as (page, _):
        page.act("train"), page.trained()
        outline = eventually(lambda: page.state().get("outline"))
        for label, remark in [("open", None), ("closed", "still calls that “open”")]:
            page.act("correct", frame=page.act("hold")["frame"], label=label)
            training = page.trained()
            assert training["has_succeeded"] and page.state()["outline"] == outline
            assert remark in training["remark"] if remark else training["remark"] is None
