"""A disk cache whose keys are hashes of all that a result depends on, the code included."""

import functools
import hashlib
import importlib.metadata
import inspect
import logging
import os
import platform
import re
import zlib
from collections.abc import Callable
from pathlib import Path

log = logging.getLogger(__name__)

_MAX_BYTES = 4 * 2**30
_KEY = re.compile(r"[0-9a-f]{64}")
# Those that decode pictures, compute features or convert networks, under each name they go by.
_LIBRARIES = (
    "av numpy onnx onnxruntime onnxruntime-gpu onnxscript opencv-contrib-python"
    " opencv-contrib-python-headless opencv-python opencv-python-headless pillow pillow-heif timm"
    " torch torchvision transformers"
)


def _installed_code() -> str:
    """A hash of our Python and compiled modules, the libraries' versions and the platform."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("[!.]*")):
        if path.suffix in (".py", ".so", ".pyd"):
            digest.update(bytes(path.relative_to(package)) + path.read_bytes())
    versions = [
        (name, installed.version)
        for name in _LIBRARIES.split()
        for installed in importlib.metadata.distributions(name=name)
    ]
    digest.update(repr((versions, platform.machine(), platform.python_version())).encode())
    return digest.hexdigest()


# Taken now, since the files may be edited while this process still runs what it has loaded.
# Only teaching and evaluating import this module.
_CODE = _installed_code()


def cache_folder() -> Path:
    """Return the folder of the cache and of downloaded files."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "edgescene")
    return Path(os.environ.get("EDGESCENE_CACHE") or default)


def key_of(*parts: object) -> str:
    """Return a key that changes with the `repr` of any part, and with the installed code."""
    return hashlib.sha256(repr((_CODE, parts)).encode("utf-8", "backslashreplace")).hexdigest()


def code_of(function: Callable[..., object]) -> object:
    """Return a part for `key_of` that identifies a function, even one from another package."""
    if not (inspect.isfunction(function) and os.path.isfile(function.__code__.co_filename)):
        return os.urandom(16)  # there is no telling what it does, so the key matches nothing
    code = function.__code__
    return code.co_qualname, code.co_code, Path(code.co_filename).read_bytes()


def get(key: str) -> bytes | None:
    """Return the entry under a key, or None if it is missing or fails its checksum."""
    saved = b""
    try:
        saved = (path := _path(key)).read_bytes()
        os.utime(path)
    except FileNotFoundError:
        pass
    except OSError as error:
        _warn_once(cache_folder(), error.strerror)
    return saved[4:] if len(saved) > 4 and saved[:4] == _checksum(saved[4:]) else None


def put(key: str, content: bytes) -> None:
    """Keep `content` for later runs. A full or read-only disk costs only time, and a warning."""
    try:
        (path := _path(key)).parent.mkdir(0o700, parents=True, exist_ok=True)
        path.write_bytes(_checksum(content) + content)
    except OSError as error:
        _warn_once(cache_folder(), error.strerror)


def forget_oldest() -> None:
    """Delete the entries that were used longest ago, until the rest fit."""
    room = _MAX_BYTES
    try:
        # EDGESCENE_CACHE may name a folder in which the user has a `work` of their own.
        paths = _path("any").parent.iterdir()
        entries = [(path.stat(), path) for path in paths if _KEY.fullmatch(path.name)]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            if (room := room - status.st_size) < 0:
                path.unlink()
    except FileNotFoundError:
        pass  # nothing has been kept yet, or another run is tidying up
    except OSError as error:
        _warn_once(cache_folder(), error.strerror)


@functools.cache
def _warn_once(folder: Path, cause: str | None) -> None:
    log.warning(
        "%s: the cache cannot be kept up (%s), so the next run is no faster; set EDGESCENE_CACHE to"
        " another folder",
        folder,
        cause,
    )


def _path(key: str) -> Path:
    return cache_folder() / "work" / key


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
