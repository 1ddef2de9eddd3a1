"""Network cameras on loopback, with their certificates, their clients and their lens files."""

import base64
import hashlib
import http.client
import io
import re
import socketserver
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler

import cv2
import numpy as np
import pytest
from PIL import Image

from edgescene import CameraError
from edgescene.sources import live
from tests.support import run, seen, write_video

RED = (200, 30, 30)

MATRIX = np.array([[420.0, 0, 322], [0, 415, 210], [0, 0, 1]])

LENSES = {
    False: np.array([-0.28, 0.09, 0.002, -0.001, -0.01]),
    True: np.array([0.05, -0.02, 0.004, 0]),
}


def encoded(colour, format="JPEG", **options):
    Image.new("RGB", (64, 48), colour).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def certificate(folder, name, subject, authority=None, extension=None, days=2):
    """Self-signed, or signed as mosquitto's manual does it. The key lies beside it."""
    path, key = folder / f"{name}.pem", folder / f"{name}.key"
    request = ["openssl", "req", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    request += ["-keyout", key, "-subj", f"/CN={subject}"]
    request += ["-addext", extension] if extension else []
    if authority is None:
        run(*request, "-x509", "-out", path)
        return path
    signing = ["-CA", authority, "-CAkey", authority.with_suffix(".key"), "-days", str(days)]
    signing += ["-copy_extensions", "copy", "-out", path]
    run("openssl", "x509", "-req", *signing, input=run(*request))
    return path


@contextmanager
def listening(handler, certificate=None):
    """Gives the port of a server whose `handler` is a class or a function of the socket."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if certificate:
        tls.load_cert_chain(certificate, certificate.with_suffix(".key"))

    def handle(connection, address, server):
        with suppress(OSError):  # clients hang up when they please
            if certificate:
                connection = tls.wrap_socket(connection, server_side=True)
            with connection:
                is_class = isinstance(handler, type)
                handler(connection, address, server) if is_class else handler(connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class Request(BaseHTTPRequestHandler):
    def reply(self, body=b"", status=200, kind="image/jpeg", **headers):
        self.send_response(status)
        for name, value in ({"Content_Type": kind, "Content_Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def is_logged_in(self, method, user, password):
        """`method` is Basic, or Digest's MD5 or SHA-256. If not, it asks for the login."""
        given = self.headers.get("Authorization", "")
        if method == "Basic":
            challenge = 'Basic realm="camera"'
            is_right = given == f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"
        else:
            challenge = f'Digest realm="a, b", qop="auth,auth-int", nonce="n", algorithm={method}'
            said = dict(re.findall(r'(\w+)="?([^",]*)', given))

            def hashed(text):
                return hashlib.new(method.replace("-", ""), text.encode()).hexdigest()

            secret, target = hashed(f"{user}:a, b:{password}"), hashed(f"GET:{self.path}")
            session = f"n:{said.get('nc')}:{said.get('cnonce')}:auth"
            is_right = said.get("response") == hashed(f"{secret}:{session}:{target}")
        if not is_right:
            self.reply(status=401, WWW_Authenticate=challenge)
        return is_right

    def log_message(self, *_):
        pass


@contextmanager
def web_camera(answer, certificate=None):
    """Gives the URL of a server that calls `answer` with each Request."""
    with listening(type("Camera", (Request,), {"do_GET": answer}), certificate) as port:
        yield f"http{'s' * bool(certificate)}://127.0.0.1:{port}"


def colour(frame):
    return pytest.approx(tuple(seen(frame, size=8).mean(axis=(0, 1))), abs=6)


def first(url, **options):
    with closing(live.source(url, live.Pace(), **options)) as frames:
        return next(frames)


def failure(url, **options):
    with pytest.raises(CameraError) as caught:
        first(url, **options)
    return str(caught.value)


def red_video(path, **options):
    picture = np.full((48, 64, 3), RED, np.uint8)
    return write_video(path, [(picture, 2, 10)], encoder={"g": "5"}, **options)


def get(port, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request(method, path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode("latin-1")
    except ConnectionRefusedError:
        return None, ""
    finally:
        connection.close()


def calibration(path, fisheye, flag=True):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    entries = {"image_width": 640, "image_height": 426, "camera_matrix": MATRIX}
    entries |= {"distortion_coefficients": LENSES[fisheye]}
    for name, value in (entries | ({"fisheye_model": int(fisheye)} if flag else {})).items():
        storage.write(name, value)
    storage.release()
    return path
