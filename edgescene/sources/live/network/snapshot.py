"""A camera's snapshot URL, which gives one picture for each request."""

import dataclasses
import io
import time

from PIL import Image

from edgescene.core.frame import Frame
from edgescene.sources.images.reader import frame_of
from edgescene.sources.live.feed import PolledFeed
from edgescene.sources.live.network.failures import StreamError
from edgescene.sources.live.network.mjpeg import LARGEST_PICTURE, START, jpegs
from edgescene.sources.live.network.web import Download, WebClient
from edgescene.sources.live.pace import sleep_until

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP")
_RETRY_FOR = 2.0  # seconds; a busy camera fails a request now and then
_HEARTBEAT = 0.5  # seconds between signs of life, and at most between tries


def is_snapshot(body: Download) -> bool:
    """Say whether the start of a reply shows that it holds one picture."""
    if body.head.startswith(START):
        return body.size is not None and body.content_type.startswith("image/")
    return body.head.startswith((b"\x89PNG", b"BM", b"GIF8")) or body.head[8:12] == b"WEBP"


def read_picture(body: Download) -> bytes:
    """Read the bytes of the picture in a reply."""
    if not is_snapshot(body):
        return next(jpegs(body.read), b"")
    picture = bytearray()
    while data := body.read(min(65536, LARGEST_PICTURE - len(picture))):
        picture += data
    return bytes(picture)


def polled(client: WebClient, first: bytes, fps: float) -> PolledFeed:
    """Yield the `first` picture, which has been fetched, and then fetch `fps` more a second."""
    due, picture = time.monotonic(), first
    while True:
        yield _fetched(client, picture, fps)
        due, picture = max(due + 1 / fps, time.monotonic()), b""
        while time.monotonic() < due:
            sleep_until(min(due, time.monotonic() + _HEARTBEAT))
            yield None


def _fetched(client: WebClient, picture: bytes, fps: float) -> Frame:
    deadline = time.monotonic() + _RETRY_FOR
    while True:
        try:
            if not picture:
                with Download(client, client.url) as body:
                    picture = read_picture(body)
            return _decoded(picture, time.monotonic())
        except OSError:
            if time.monotonic() > deadline:
                raise
            picture = b""
            time.sleep(min(1 / fps, _HEARTBEAT))


def _decoded(picture: bytes, arrived: float) -> Frame:
    if picture.startswith(START):
        picture += b"\xff\xd9"  # some leave out the end marker
    try:
        frame = frame_of(Image.open(io.BytesIO(picture), formats=_FORMATS))
    except Exception as error:  # Pillow's decoders raise all kinds
        raise StreamError(
            "its picture cannot be decoded; set the camera's format to JPEG"
        ) from error
    return dataclasses.replace(frame, time=arrived)
