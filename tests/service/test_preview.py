import json
import socket
from contextlib import ExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.cameras import get
from tests.support import (
    edgescene,
    eventually,
    free_port,
    only_message,
    running,
    teach,
    write_dataset,
)

HOSTILE = '<img src=x onerror="document.title=1">\\'


@pytest.fixture(scope="module")
def odd_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    teach(write_dataset(folder / "data", [HOSTILE, "b"], 3), folder / "model", unknown=False)
    return folder / "model"


def test_health_metrics_and_the_host_check(odd_model):
    with running("--sample", "--model", odd_model, "--preview-address", port := free_port()) as run:
        run.next()
        assert eventually(lambda: get(port, "/health") == (200, '{"status": "online"}'))
        samples = {
            s.name: s
            for m in text_string_to_metric_families(get(port, "/metrics")[1])
            for s in m.samples
        }
        assert samples["edgescene_scene_confidence"].labels == {"label": HOSTILE}
        assert samples["edgescene_frames_total"].value >= 1
        assert get(port, "/state", Host=f"localhost:{port}")[0] == 200
        for host in ("evil.example", "127.0.0.1.evil.example", "192.0.2.1"):
            assert get(port, "/frame.jpg", Host=host)[0] == 403
        for malformed in ("[", ""):  # which newer servers refuse before we see them
            assert get(port, "/frame.jpg", Host=malformed)[0] in (400, 403)
        assert (get(port, "/", "POST")[0], get(port, "/../preview.py")[0]) == (405, 404)
        assert "already in use" in only_message(
            edgescene("run", "--sample", "--preview-address", port)
        )


def test_a_crowd_is_refused_and_does_not_hide_the_health():
    with running("--sample", "--preview-address", port := free_port()) as run:
        run.next()
        with ExitStack() as crowd:
            for _ in range(80):
                crowd.enter_context(socket.create_connection(("127.0.0.1", port)))
            assert get(port, "/state") == (503, "More than 64 connections are open. Close some.\n")
            assert eventually(lambda: get(port, "/health")[0] == 200)
        assert eventually(lambda: get(port, "/state")[0] == 200)


def test_any_other_address_needs_a_token():
    assert "--preview-token" in only_message(
        edgescene("run", "--sample", "--preview-address", "0.0.0.0:0"), 2
    )


def test_the_page_in_a_browser_with_a_token(odd_model, page):
    token, port = "s3cret+t0ken", free_port()
    with running(
        "--sample", "--model", odd_model, "--preview-address", port, "--preview-token", token
    ) as run:
        run.next()
        for path in ("/", "/state", "/frame.jpg", "/health", "/metrics", "/?token=wrong"):
            assert get(port, path)[0] == 401
        page.goto(f"http://127.0.0.1:{port}/?token={token}")
        page.wait_for_selector("#events li")
        assert (
            json.loads(get(port, "/state", Authorization=f"Bearer {token}")[1])["scene"] == HOSTILE
        )
        assert (page.inner_text("h1"), page.title()) == (HOSTILE, "edgescene")
        assert page.locator("#top li").count() == 2
        eventually(
            lambda: (
                page.evaluate("[...document.images].map(each => each.naturalWidth)") == [640, 160]
            )
        )
        assert "frames/s" in page.inner_text("#facts")
    eventually(lambda: page.inner_text("h1") == "no answer")
    assert not page.locator("#frame").is_visible()
    assert token not in run.errors
