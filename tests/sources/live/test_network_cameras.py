"""Network cameras as they are sold: certificates, logins, snapshots, MJPEG and slow decoding."""

import io
import itertools
import re
import ssl
import time
from contextlib import closing

import av
import numpy as np
import pytest

from edgescene import CameraError, SettingsError
from edgescene.sources import live
from edgescene.sources.live import reconnect
from edgescene.sources.live.feed import without_secrets
from edgescene.sources.live.network import backlog, decoder, snapshot, stream, web
from edgescene.sources.live.network.mjpeg import jpegs
from edgescene.sources.live.network.stream import Stream
from edgescene.sources.live.network.url import split_login
from tests.cameras import (
    RED,
    certificate,
    colour,
    encoded,
    failure,
    first,
    listening,
    red_video,
    web_camera,
)
from tests.support import free_port, seen, write_video

JPEG = encoded(RED)
PASSWORDS = ["a#b", "a?b", "a/b", "a@b", "a+b c", "12/a@b:c#?", "100%", "Tür[]\\\"'", "ab/cd=="]


def still(request):
    request.reply(JPEG)


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    authority = certificate(folder, "authority", "home")
    return {
        "authority": authority,
        "own": certificate(folder, "own", "camera"),
        "twin": certificate(folder, "twin", "camera"),
        "proper": certificate(folder, "proper", "camera", authority, "subjectAltName=IP:127.0.0.1"),
        "plain": certificate(folder, "plain", "127.0.0.1", authority),
        "other": certificate(folder, "other", "127.0.0.2", authority),
        "expired": certificate(folder, "expired", "127.0.0.1", authority, days=-1),
    }


@pytest.mark.parametrize(
    ("shown", "trusted", "cause"),
    [
        ("own", None, "self-signed"),
        ("own", "own", None),
        ("own", "twin", "self-signed"),
        ("proper", None, "issuer"),
        ("proper", "authority", None),
        ("plain", "authority", None),
        ("other", "authority", "address mismatch"),
        ("expired", "authority", "expired"),
        ("expired", "expired", None),
    ],
)
def test_whose_certificate_is_trusted(certificates, shown, trusted, cause):
    asked = []
    with web_camera(lambda each: asked.append(still(each)), certificates[shown]) as url:
        if cause is None:
            assert colour(first(url, ca=certificates[trusted])) == RED
        else:
            message = failure(url, ca=certificates.get(trusted))
            assert re.search(f"certificate is not trusted.*{cause}.*--source-ca", message)
            assert not asked


def test_the_systems_authorities_are_trusted_for_every_kind_of_stream(
    certificates, tmp_path, monkeypatch
):
    red_video(tmp_path / "index-at-end.mp4")
    red_video(tmp_path / "list.m3u8")
    transport = red_video(tmp_path / "live.ts").read_bytes()

    def files(request):
        if request.is_logged_in("MD5", "me", "a#b"):
            content = (tmp_path / request.path[1:].replace("no-suffix", "list.m3u8")).read_bytes()
            request.reply(content[int(request.headers["Range"][6:-1]) :], 206, "video/any")

    with (
        web_camera(files, certificates["proper"]) as url,
        listening(lambda each: each.sendall(transport), certificates["proper"]) as port,
    ):
        url = url.replace("://", "://me:a#b@")
        names = ["index-at-end.mp4", "list.m3u8", "no-suffix"]
        urls = [f"tls://127.0.0.1:{port}", *(f"{url}/{name}" for name in names)]
        assert all("certificate" in failure(each) for each in [*urls, f"rtsps://127.0.0.1:{port}"])
        monkeypatch.setenv("SSL_CERT_FILE", str(certificates["authority"]))
        assert [colour(first(each)) for each in urls] == [RED] * 4


def test_a_recording_comes_at_its_own_speed(tmp_path):
    content = red_video(tmp_path / "a.mkv").read_bytes()
    with web_camera(lambda each: each.reply(content, kind="video/any")) as url:
        frames = list(itertools.islice(Stream(url).feed(), 4))
    assert frames[-1].time - frames[0].time > 0.25


def test_a_playlists_parts_are_checked_too(certificates):
    with web_camera(still, certificates["twin"]) as other:
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other}/a.ts\n#EXT-X-ENDLIST\n"
        with web_camera(lambda each: each.reply(playlist.encode()), certificates["own"]) as url:
            assert "certificate is not trusted" in failure(url, ca=certificates["own"])


def test_a_certificate_file_as_people_save_it(certificates, tmp_path):
    text, saved = certificates["own"].read_text(), tmp_path / "camera.cer"
    with web_camera(still, certificates["own"]) as url:
        for content in (
            ssl.PEM_cert_to_DER_cert(text),
            f"subject=Tür\n{text}---\n".replace("\n", "\r\n").encode("utf-8-sig"),
        ):
            saved.write_bytes(content)
            assert colour(first(url, ca=str(saved))) == RED
        for wrong, cause in {"own.key": "not its key", "absent": "No such file"}.items():
            with pytest.raises(SettingsError, match=cause):
                first(url, ca=certificates["own"].with_name(wrong))


@pytest.mark.parametrize("method", ["Basic", "MD5", "SHA-256"])
def test_a_password_may_hold_any_character(method):
    def answer(request):
        if request.is_logged_in(method, "me@home", password):
            still(request)

    with web_camera(answer) as url:
        for password in PASSWORDS:
            typed = url.replace("://", f"://me@home:{password}@") + "/a b?mail=me@home"
            assert colour(first(typed)) == RED
            assert without_secrets(typed.partition("?mail")[0]) == f"{url}/a b"


@pytest.mark.parametrize(
    ("url", "bare", "login"),
    [
        ("rtsp://me:a%40b%25@[::1]:554/live", "rtsp://[::1]:554/live", (b"me", b"a@b%")),
        ("rtsp://me:554#x@127.0.0.1/live", "rtsp://127.0.0.1/live", (b"me", b"554#x")),
        ("rtsp://me@127.0.0.1", "rtsp://127.0.0.1", (b"me", b"")),
        ("rtsp://127.0.0.1:554/user=me&password=a@b", None, None),
        ("http://127.0.0.1/live@2/list.m3u8", None, None),
    ],
)
def test_where_a_login_ends(url, bare, login):
    assert split_login(url) == (bare or url, login)


def test_a_wrong_password_is_tried_once_and_goes_to_no_other_host():
    logins = []

    def answer(request):
        logins.append("Authorization" in request.headers)
        if request.is_logged_in("Basic", "me", "right"):
            request.reply(status=302, Location=url.replace("127.0.0.1", "localhost"))

    with web_camera(answer) as url:
        assert "login is refused" in failure(url.replace("://", "://me:wrong@"))
        assert logins == [False, True]
        assert "401" in failure(url.replace("://", "://me:right@"))
        assert logins[2:] == [False, True, False]


@pytest.mark.parametrize(
    ("format", "headers"),
    [("JPEG", {}), ("JPEG", {"Content_Length": None}), ("PNG", {"kind": "text/plain"})],
)
def test_a_snapshot_url_is_polled_at_the_pace(format, headers):
    count = itertools.count()

    def answer(request):
        number = next(count)
        request.reply(encoded((20 * number,) * 3, format), 503 if number == 2 else 200, **headers)

    with web_camera(answer) as url:
        frames = list(itertools.islice(filter(None, Stream(url, 20).feed()), 4))
    assert [colour(each) for each in frames] == [(level,) * 3 for level in (0, 20, 60, 80)]
    assert frames[-1].time - frames[0].time > 3 / 20


def test_slow_polling_is_no_outage(monkeypatch):
    monkeypatch.setattr(snapshot, "_HEARTBEAT", 0.02)
    with web_camera(still) as url:
        timeouts = reconnect.Timeouts(silence=0.5)
        frames = reconnect.with_reconnect(Stream(url, 1).feed, live.Pace(1), "camera", timeouts)
        with closing(frames):
            assert [colour(next(frames)) for _ in range(2)] == [RED] * 2


PART = b"Content-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s" % (len(JPEG), JPEG)
MULTIPART = b"Content-Type: multipart/x-mixed-replace;boundary=edge\r\n"
CHUNK = b"\r\n--edge\r\n" + PART


@pytest.mark.parametrize(
    ("headers", "part"),
    [
        (MULTIPART, b"--edge\r\n" + PART + b"\r\n"),
        (MULTIPART, PART + b"\r\n--edge\r\n"),
        (MULTIPART + b"Content-Length: 0\r\n", b"other\n\n" + JPEG),
        (MULTIPART, b"--edge\r\nContent-Length: 9\r\n\r\n" + JPEG + bytes(99)),
        (MULTIPART + b"Transfer-Encoding: chunked\r\n", b"%x\r\n%s\r\n" % (len(CHUNK), CHUNK)),
        (b"Content-Type: image/jpeg\r\n", JPEG),
        (b"Content-Length: %d\r\n" % (4 * len(JPEG)), JPEG),
        (b"", b"--edge\r\n" + PART),
    ],
    ids=["usual", "late", "unstated", "wrong length", "chunked", "bare", "file", "untyped"],
)
def test_mjpeg_as_small_boards_frame_it(headers, part):
    reply, frames = b"HTTP/1.1 200 OK\r\n" + headers + b"\r\n" + part * 4, []
    with web_camera(lambda each: each.wfile.write(reply)) as url, pytest.raises(CameraError):
        for frame in Stream(url).feed():
            frames.append(colour(frame))
    assert frames == [RED] * 4


@pytest.mark.parametrize("size", [1, 7, 65536])
def test_a_thumbnail_or_a_missing_end_does_not_split_a_jpeg(size):
    nested = JPEG[:2] + b"\xff\xe1" + (len(JPEG) + 2).to_bytes(2) + JPEG + JPEG[2:]
    file = io.BytesIO(b"\xff\xd9--" + nested + JPEG[:-2] + JPEG[:20] + b"\r\n--\r\n" + JPEG)
    assert list(jpegs(lambda _: file.read(size))) == [nested, JPEG, JPEG]


def test_each_failure_names_its_cause(monkeypatch, capfd):
    for module in (stream, web):
        monkeypatch.setattr(module, "READ_TIMEOUT", 0.5)
    replies = {
        "needs a login": {"status": 401},
        "access is refused": {"status": 403},
        "not a valid address": {"status": 302, "Location": "http://["},
        "not plain HTTP": {"status": 302, "Location": "rtsp://127.0.0.1:1"},
        "404 Not Found": {"status": 404},
        "web page": {"body": b"<!DOCTYPE html><html></html>", "kind": "text/html"},
        "no known video format": {"body": b'{"error": 1}' * 9, "kind": "application/json"},
    }
    for cause, reply in replies.items():
        with web_camera(lambda each, reply=reply: each.reply(**reply)) as url:
            assert cause in failure(url)
    with web_camera(still) as url:
        assert "not in RTSP's format" in failure(url.replace("http", "rtsp"))
        assert "this port uses TLS" in failure(url.replace("http", "https"))
    with listening(lambda each: (each.recv(999), each.recv(1))) as port:
        for scheme in ("http", "rtsp"):
            assert "timed out" in failure(f"{scheme}://127.0.0.1:{port}")
    refusal = b"RTSP/1.0 401 Unauthorized\r\nCSeq: 1\r\n\r\n"
    with listening(lambda each: (each.recv(999), each.sendall(refusal), each.recv(1))) as port:
        assert "login is refused" in failure(f"rtsp://me:a#b@127.0.0.1:{port}")
        assert "not answer in HTTP" in failure(f"http://127.0.0.1:{port}")
    for scheme in ("http", "https", "rtsp", "rtsps"):
        assert "connection is refused" in failure(f"{scheme}://127.0.0.1:{free_port()}")
    assert "not supported" in failure("rstp://127.0.0.1")
    with pytest.raises(CameraError, match=r"^rtsp://\.\.\.: its host or port"):
        first("rtsp://admin:hunter2/live")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_a_slow_decoder_skips_to_a_key_frame_and_says_so_once(codec, tmp_path, monkeypatch, caplog):
    """Each frame's grey tells its number. Fifty come a second, and ten can be decoded."""
    shots = [(np.full((64, 64, 3), 2 * number, np.uint8), 0.1, 10) for number in range(100)]
    settings = {"g": "10", "preset": "ultrafast"}
    with av.open(write_video(tmp_path / "a.ts", shots, codec, encoder=settings)) as container:
        starts = [packet.pos for packet in container.demux() if packet.size]
    content = (tmp_path / "a.ts").read_bytes()

    def send(connection):
        for start, end in itertools.pairwise([0, *starts[1:], None]):
            connection.sendall(content[start:end])
            time.sleep(0.02)

    convert, frames = decoder.to_frame, []
    monkeypatch.setattr(decoder, "to_frame", lambda *a: time.sleep(0.1) or convert(*a))
    monkeypatch.setattr(backlog, "MOST_LAG", 0.1)
    with listening(send) as port, pytest.raises(CameraError, match="stopped"):
        for frame in Stream(f"tcp://127.0.0.1:{port}").feed():
            frames.append(frame)
    numbers = [round(seen(each, size=8).mean() / 2) for each in frames]
    assert (len(numbers) < 60, numbers[-1]) == (True, pytest.approx(99, abs=1))
    assert np.diff(numbers).min() >= -1
    assert ["parts are skipped" in each for each in caplog.messages] == [True]
