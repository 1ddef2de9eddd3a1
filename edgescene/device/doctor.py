"""Checks of what may keep edgescene from running well on this machine, with remedies."""

import platform
import shutil
import struct
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

from edgescene.core.frame import Frame
from edgescene.errors import EdgesceneError
from edgescene.model.model import inspected_model
from edgescene.normalize.similarity import is_blank_frame, thumbnail
from edgescene.sources.live.demo import PHOTOGRAPH
from edgescene.sources.live.feed import LiveFeed

TEMPERATURE = Path("/sys/class/thermal/thermal_zone0/temp")
_LIBRARIES = ("av", "numpy", "onnxruntime", "pillow")  # which the system may bring, too old
# The bits of `vcgencmd get_throttled`: now, and at any time since it was started. Heat sets
# those for a capped frequency, for throttling and for the soft limit.
_LOW_VOLTAGE, _TOO_HOT, _SOFT_LIMIT = 0x10001, 0xE000E, 0x80008
_THROTTLES_AT = 80  # degrees Celsius, at which a Pi's firmware slows the processor


class Finding(NamedTuple):
    """The result of one check. The text of a failure includes the remedy."""

    subject: str
    ok: bool | None  # None if it cannot be told here
    text: str


Verdict = tuple[bool | None, str]  # a finding without its subject


class Watched(NamedTuple):
    """A camera and its model, with their name if they have one."""

    name: str | None
    model: Path | None
    open_source: Callable[[], LiveFeed]


def examine(watches: Iterable[Watched]) -> Iterator[Finding]:
    """Check the system, library versions, each model and camera, power and heat, in that order."""
    yield Finding("system", *_system())
    yield Finding("versions", *_versions())
    for watch in watches:
        for subject, check in (("model", _model), ("camera", _camera)):
            try:
                ok, text = check(watch)
            except EdgesceneError as error:
                ok, text = False, str(error)
            yield Finding(subject, ok, f"{watch.name}: {text}" if watch.name else text)
    try:
        flags = _throttling()
        yield Finding("power", *_power(flags))
    except (OSError, subprocess.TimeoutExpired, ValueError) as error:
        flags = None
        yield Finding("power", None, f"vcgencmd failed ({error}); join the video group")
    yield Finding("heat", *_heat(flags or 0))


def temperature() -> float | None:
    """Return the processor's temperature in degrees Celsius, or None without a sensor."""
    try:
        return int(TEMPERATURE.read_text()) / 1000
    except (OSError, ValueError):
        return None


def _system() -> Verdict:
    if struct.calcsize("P") < 8:
        return False, "this is a 32-bit system; install the 64-bit Raspberry Pi OS"
    return True, f"64-bit {platform.machine()}, Python {platform.python_version()}"


def _versions() -> Verdict:
    found = {name: metadata.version(name) for name in _LIBRARIES}
    for wanted in map(Requirement, metadata.requires("edgescene") or []):
        version = found.get(wanted.name)
        if version and not wanted.specifier.contains(version, prereleases=True):
            return False, f"{wanted.name} {version} is too old; run pip install '{wanted}'"
    return True, ", ".join(map(" ".join, found.items()))


def _model(watch: Watched) -> Verdict:
    model = inspected_model(watch.model)
    model.classify(PHOTOGRAPH)
    precision = "int8" if model.runs_int8 else "float32"
    return True, f"{len(model.labels)} labels, runs in {precision}"


def _camera(watch: Watched) -> Verdict:
    with closing(watch.open_source()) as frames:
        *_, last = frames  # the first ones are dark, while the exposure settles
    if not isinstance(last, Frame):
        return False, last.cause
    if is_blank_frame(last, thumbnail(last)):
        return False, "its picture is blank; take off the lens cap, or turn a light on"
    return True, f"gives {last.width}x{last.height}"


def _throttling() -> int | None:
    if not shutil.which("vcgencmd"):
        return None
    result = subprocess.run(
        ["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=5
    )
    if not result.stdout.startswith("throttled="):
        raise ValueError((result.stderr + result.stdout).strip().partition("\n")[0])
    return int(result.stdout.partition("=")[2], 16)


def _power(flags: int | None) -> Verdict:
    if flags is None:
        return None, "only a Pi tells"
    if flags & _LOW_VOLTAGE:
        return False, "the voltage has been too low; use the official supply and a short cable"
    return True, "the voltage has been steady"


def _heat(flags: int) -> Verdict:
    if (degrees := temperature()) is None:
        return None, "there is no sensor"
    # A low voltage throttles too, and only the soft limit then tells of heat.
    was_hot = flags & (_SOFT_LIMIT if flags & _LOW_VOLTAGE else _TOO_HOT)
    if degrees >= _THROTTLES_AT or was_hot:
        remedy = "fit a heat sink or a fan, or lower --fps"
        return False, f"{degrees:.0f} °C, and it has been hot enough to slow down; {remedy}"
    return True, f"{degrees:.0f} °C"
