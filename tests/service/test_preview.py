import socket
from contextlib import ExitStack
from urllib.parse import quote

from prometheus_client.parser import text_string_to_metric_families

from tests.cameras import get
from tests.service.conftest import HOSTILE
from tests.support import (
    edgescene,
    eventually,
    free_port,
    only_message,
    running,
)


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


def test_the_token_is_needed_and_taken_in_every_usual_form():
    token, port = "s3cret+t0ken&%", free_port()
    with running("--sample", "--preview-address", port, "--preview-token", token) as run:
        run.next()
        for path in ("/", "/state", "/frame.jpg", "/health", "/metrics", "/?token=wrong"):
            assert get(port, path)[0] == 401
        assert get(port, "/teach", "POST", Origin=f"http://127.0.0.1:{port}")[0] == 401
        assert "The token is wrong. It is preview-token" in get(port, "/state?token=wrong")[1]
        assert get(port, "/state", Authorization=f"bearer {token}")[0] == 200
        for query in (token, quote(token)):
            assert get(port, f"/state?token={query}", Authorization="Basic YTpi")[0] == 200
        status, text = get(port, "/teach", "POST", Authorization=f"Bearer {token}")
        assert (status, "Teaching is switched off" in text) == (403, True)
    assert token not in run.errors
