"""Against real mosquitto and mediamtx on loopback, each restarted in mid-run."""

import base64
import getpass
import hashlib
import json
import signal
import time
from contextlib import ExitStack, contextmanager

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from edgescene.service.mqtt.broker import Broker, BrokerError
from tests.cameras import RED, colour, failure, first, get, red_video
from tests.cameras import certificate as make_certificate
from tests.service.servers import program, serving
from tests.support import eventually, free_port, run, running, write_video

pytestmark = pytest.mark.system
PASSWORD = "hunter2/#"


@pytest.fixture
def broker(tmp_path):
    """Starts one that needs TLS and a password."""
    port, key, certificate = free_port(), tmp_path / "key.pem", tmp_path / "certificate.pem"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        *names,
        "-keyout",
        key,
        "-out",
        certificate,
    )
    run(program("mosquitto_passwd"), "-c", "-b", tmp_path / "passwords", "pi", PASSWORD)
    (tmp_path / "conf").write_text(
        f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\ncertfile {certificate}\n"
        f"keyfile {key}\npassword_file {tmp_path / 'passwords'}\n"
    )
    return port, certificate, lambda: serving(port, program("mosquitto"), "-c", tmp_path / "conf")


def retained(port, certificate):
    """What a client that connects now is told."""
    found, client = {}, Client(CallbackAPIVersion.VERSION2)
    client.tls_set(certificate)
    client.username_pw_set("pi", PASSWORD)
    client.on_connect = lambda *_: client.subscribe("#")
    client.on_message = lambda *each: (
        each[2].retain and found.update({each[2].topic: each[2].payload.decode()})
    )
    client.connect("127.0.0.1", port)
    until = time.monotonic() + 0.4
    while time.monotonic() < until:
        client.loop(0.05)
    client.disconnect(), client.loop(0.05)
    return found


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_mqtt_with_discovery_tls_and_a_restart(broker, ending):
    port, certificate, start = broker
    address = f"mqtts://pi:hunter2%2F%23@127.0.0.1:{port}"

    def once(availability):
        found = retained(port, certificate)
        return found.get("edgescene/Tür_1_/availability") == availability and found

    with running(
        "--sample", "--mqtt", address, "--mqtt-ca", certificate, "--name", "Tür/1+#"
    ) as edgescene:
        edgescene.next()  # it starts without its broker
        with start():
            eventually(lambda: once("online"))
        with start():
            found = eventually(lambda: once("online"))
            (config,) = (
                json.loads(v) for topic, v in found.items() if topic.endswith("/scene/config")
            )
            assert json.loads(found[config["state_topic"]])["setting"] == "outdoor"
            assert (found[config["availability_topic"]], config["device"]["name"]) == (
                "online",
                "Tür/1+#",
            )
            assert all(
                topic.isascii() for topic in found if topic.startswith("homeassistant/sensor/")
            )
            edgescene.process.send_signal(ending)
            edgescene.process.wait()
            eventually(lambda: once("offline"))
    assert "hunter2" not in edgescene.errors


@pytest.mark.parametrize("fault", ["password", "certificate"])
def test_a_broker_that_is_not_trusted_or_does_not_trust_us_gets_nothing(broker, fault):
    port, certificate, start = broker
    trust = ["--mqtt-ca", certificate] if fault == "password" else []
    password = "wrong" if fault == "password" else "hunter2%2F%23"
    with (
        start(),
        running(
            "--sample", "--mqtt", f"mqtts://pi:{password}@127.0.0.1:{port}", *trust
        ) as edgescene,
    ):
        eventually(lambda: fault in edgescene.errors)
        assert not retained(port, certificate)


def test_rtsp_that_drops_and_freezes(tmp_path, shots, palace):
    port, preview = free_port(), free_port()
    clip = write_video(tmp_path / "clip.mp4", [(shots[0], 2, 10)], encoder={"g": "10", "bf": "0"})
    address = f"rtsp://pi:hunter2@127.0.0.1:{port}/live"
    (tmp_path / "conf.yml").write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n"
        + "".join(f"{other}: false\n" for other in ("rtmp", "hls", "webrtc", "srt"))
        + "authInternalUsers: [{user: pi, pass: hunter2,"
        + " permissions: [{action: publish}, {action: read}]}]\n"
        + "paths: {live: {}}\n"
    )
    sending = [
        program("ffmpeg"),
        "-v",
        "quiet",
        "-nostdin",
        "-re",
        "-stream_loop",
        "-1",
        "-i",
        clip,
        "-c",
        "copy",
    ]

    @contextmanager
    def camera():
        with (
            serving(port, program("mediamtx"), tmp_path / "conf.yml") as server,
            serving(port, *sending, "-rtsp_transport", "tcp", "-f", "rtsp", address),
        ):
            time.sleep(2)
            yield server

    with ExitStack() as at_first:
        at_first.enter_context(camera())
        with running("--source", address, "--preview-address", preview) as edgescene:
            assert edgescene.next()["label"] == palace
            at_first.close()
            assert edgescene.next()["status"] == "offline"
            eventually(lambda: get(preview, "/health")[0] == 503)
            assert "scene" not in json.loads(get(preview, "/state")[1])
            with camera() as server:
                assert edgescene.next()["label"] == palace
                server.send_signal(signal.SIGSTOP)  # its socket stays open
                frozen = time.monotonic()
                assert edgescene.next()["status"] == "offline"
                assert time.monotonic() - frozen < 10
            with camera():
                assert edgescene.next()["label"] == palace
    assert "hunter2" not in edgescene.errors


def test_a_home_made_authority_and_each_of_a_brokers_refusals(tmp_path):
    authority = make_certificate(tmp_path, "authority", "home")
    own, port = make_certificate(tmp_path, "broker", "127.0.0.1", authority), free_port()
    run(program("mosquitto_passwd"), "-c", "-b", tmp_path / "passwords", "pi", "a/b?c#d@e")
    (tmp_path / "conf").write_text(
        f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\ncertfile {own}\n"
        f"keyfile {own.with_suffix('.key')}\npassword_file {tmp_path / 'passwords'}\n"
    )
    right = f"mqtts://pi:a/b?c#d@e@127.0.0.1:{port}"

    def said(url, ca):
        try:
            with Broker(url, ca).connect():
                return ""
        except BrokerError as error:
            return str(error)

    assert "connection is refused" in said(right, authority)
    with serving(port, program("mosquitto"), "-c", tmp_path / "conf"):
        assert said(right, authority) == said(right, own) == ""
        assert "certificate is not trusted (unable to get local issuer" in said(right, None)
        assert "login is refused" in said(right.replace("a/b", "x"), authority)
        assert "whether that uses TLS" in said(right.replace("mqtts", "mqtt"), None)


@pytest.mark.parametrize("method", ["basic", "digest"])
def test_rtsp_with_a_self_signed_certificate_and_an_odd_password(tmp_path, method):
    own, plain, secure = make_certificate(tmp_path, "own", "camera"), free_port(), free_port()
    # mediamtx allows few characters in a password, unless it is hashed, which digest cannot use.
    password = stored = "a#b@c+d"
    if method == "basic":
        password = "a#b?c/d@e+f ü"
        stored = "sha256:" + base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
    settings = {
        "rtspAddress": f"127.0.0.1:{plain}",
        "rtspsAddress": f"127.0.0.1:{secure}",
        "rtspTransports": ["tcp"],
        "rtspEncryption": "optional",
        "rtspServerCert": str(own),
        "rtspServerKey": str(own.with_suffix(".key")),
        "rtspAuthMethods": [method],
        "authInternalUsers": [
            {"user": "pi", "pass": stored, "permissions": [{"action": "read"}]},
            {"user": "any", "permissions": [{"action": "publish"}]},
        ],
        "paths": {"live": {}},
    } | dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)
    (tmp_path / "conf.yml").write_text(json.dumps(settings))
    sending = [program("ffmpeg"), "-v", "quiet", "-nostdin", "-re", "-stream_loop", "-1"]
    sending += ["-i", red_video(tmp_path / "red.mp4"), "-c", "copy", "-rtsp_transport", "tcp"]
    url = f"rtsps://pi:{password}@127.0.0.1:{secure}/live"
    with (
        serving(secure, program("mediamtx"), tmp_path / "conf.yml"),
        serving(plain, *sending, "-f", "rtsp", f"rtsp://127.0.0.1:{plain}/live"),
    ):
        time.sleep(2)
        assert colour(first(url, ca=own)) == RED
        assert colour(first(f"rtsp://pi:{password}@127.0.0.1:{plain}/live")) == RED
        assert "certificate is not trusted" in failure(url)
        assert "login is refused" in failure(url.replace("a#b", "x"), ca=own)
