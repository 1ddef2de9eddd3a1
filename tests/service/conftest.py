import getpass
from contextlib import ExitStack

import pytest

from edgescene.sources.images.encode import encode_jpeg
from tests.cameras import web_camera
from tests.service.servers import program, serving
from tests.support import free_port, teach, write_dataset
from tests.two_places import two_places

HOSTILE = '<img src=x onerror="document.title=1">\\'


class StillCamera:
    """A snapshot URL that gives what it was last told to show, and fails while that is None."""

    def __init__(self, picture):
        self.url, self.requests = None, 0
        self.show(picture)

    def show(self, picture):
        self._jpeg = None if picture is None else encode_jpeg(picture, 90)

    def answer(self, request):
        self.requests += 1
        request.reply(jpeg) if (jpeg := self._jpeg) else request.reply(status=503)


@pytest.fixture
def still_camera():
    with ExitStack() as cameras:

        def start(picture):
            camera = StillCamera(picture)
            camera.url = cameras.enter_context(web_camera(lambda each: camera.answer(each)))
            return camera

        yield start


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """A model of `palace` and `flower`."""
    return two_places(tmp_path_factory)


@pytest.fixture(scope="session")
def odd_model(tmp_path_factory):
    """Its label for the palace is long, and would be markup."""
    folder = tmp_path_factory.mktemp("odd")
    teach(write_dataset(folder / "data", [HOSTILE, "b"], 3), folder / "model", unknown=False)
    return folder / "model"


@pytest.fixture
def open_broker(tmp_path):
    """The port of a mosquitto that asks for no login."""
    port = free_port()
    (tmp_path / "mosquitto.conf").write_text(
        f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\nallow_anonymous true\n"
    )
    with serving(port, program("mosquitto"), "-c", tmp_path / "mosquitto.conf"):
        yield port
