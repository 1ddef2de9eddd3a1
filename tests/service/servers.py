"""Finding and starting real servers on loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.support import ROOT, eventually


def program(name):
    folders = os.pathsep.join([os.environ["PATH"], "/usr/sbin", str(ROOT / ".venv/servers/bin")])
    return shutil.which(name, path=folders) or pytest.skip(f"needs {name}; .ci/run installs it")


@contextmanager
def serving(port, *command):
    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as server:
        try:
            eventually(is_listening)
            yield server
        finally:
            server.kill()
