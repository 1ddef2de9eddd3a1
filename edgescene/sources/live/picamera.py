"""A Raspberry Pi camera module, through picamera2."""

import errno
import logging
import math
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from edgescene.core.frame import Frame, YuvStandard
from edgescene.errors import CameraError, SettingsError
from edgescene.sources.live.camera_controls import controls_for
from edgescene.sources.live.feed import READ_TIMEOUT, Feed
from edgescene.util.suggest import nearest

log = logging.getLogger(__name__)

TUNING_FILES = Path("/usr/share/libcamera/ipa/rpi")
_OPENING = threading.Lock()  # picamera2 starts its one camera manager without a lock
# YUV420 is what the image processor makes anyway, and has no channel order to mistake.
_FORMAT, _WIDTH = "YUV420", 640
_STANDARDS: dict[str, YuvStandard] = {"Rec709": "bt709", "Rec2020": "bt2020"}


class NoCameraModuleError(CameraError):
    """No camera module can be reached, so another kind of camera may stand in."""


@dataclass(frozen=True)
class CameraModule:
    """Which camera module to use, and how.

    Attributes:
        number: as `rpicam-hello --list-cameras` shows it. The default is the first.
        tuning: the name of one of libcamera's tuning files, or the full path of another.
        controls: libcamera's, by name. A choice may be given by its name too.
    """

    number: int | None = None
    tuning: str | None = None
    controls: Mapping[str, object] = field(default_factory=dict)


def picamera_feed(module: CameraModule, fps: float) -> Feed:
    """Yield YUV420 frames, 640 pixels wide, of a camera module's whole view."""
    with _OPENING:
        camera = _open(module)
    try:
        camera.configure(_configuration(camera))
        configured = camera.camera_configuration()
        stream, colours = configured["main"], configured["colour_space"]
        if stream["format"] != _FORMAT:  # libcamera substitutes without a word
            raise CameraError(f"the camera gives {stream['format']}, not YUV420; try --source 0")
        camera.set_controls(controls := controls_for(camera, fps, module.controls))
        camera.start()
        if "ScalerCrop" in controls:  # at the start, picamera2's own ScalerCrops is sent with it
            camera.set_controls({"ScalerCrop": controls["ScalerCrop"]})
        while True:
            request = camera.capture_request(wait=READ_TIMEOUT)
            try:
                pixels = request.make_array("main")
                exposed = request.get_metadata()["SensorTimestamp"] / 1e9
            finally:
                request.release()
            yield Frame.from_yuv420(
                pixels,
                stream["size"][0],
                exposed,
                standard=_STANDARDS.get(colours.ycbcrEncoding.name, "bt601"),
                full_range=colours.range.name == "Full",
            )
    except (TimeoutError, RuntimeError, OSError) as error:
        cause = str(error) or "it sends no frames"
        raise CameraError(f"the camera failed ({cause}); check its ribbon cable") from error
    finally:
        camera.cancel_all_and_flush()  # a capture that timed out would make close() hang
        camera.close()


def full_view_mode(modes: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Choose the smallest sensor mode that is no crop. libcamera may choose a cropped one."""
    areas = [(math.prod(mode["crop_limits"][2:]), mode) for mode in modes if "crop_limits" in mode]
    widest = max((area for area, _ in areas), default=0)
    whole = [mode for area, mode in areas if area > 0.99 * widest]
    return min(whole, key=lambda mode: (math.prod(mode["size"]), -mode["bit_depth"]), default=None)


def _configuration(camera: Any) -> Any:
    size, settings = (_WIDTH, 480), {}
    if mode := full_view_mode(camera.sensor_modes):
        width, height = mode["size"]
        log.info("the sensor runs at %dx%d, with its full field of view", width, height)
        size = _WIDTH, round(_WIDTH * height / width / 2) * 2  # another shape would be a crop
        settings = {"sensor": {"output_size": mode["size"], "bit_depth": mode["bit_depth"]}}
    stream = {"format": _FORMAT, "size": size}
    return camera.create_video_configuration(stream, buffer_count=4, **settings)


def _open(module: CameraModule) -> Any:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: it was built for another NumPy
        raise NoCameraModuleError(
            f"picamera2 does not load ({error}); on a Pi, run `sudo apt install python3-picamera2`"
            " and use a virtual environment made with --system-site-packages, keeping its NumPy"
        ) from error
    tuning = module.tuning and _tuning_file(module.tuning, Picamera2.platform.name.lower())
    if tuning:
        # libcamera reads it once for all cameras, when they are first listed.
        os.environ["LIBCAMERA_RPI_TUNING_FILE"] = tuning
    # USB cameras are listed too, after the modules, but libcamera cannot make YUV420 from them.
    found = [info["Model"] for info in Picamera2.global_camera_info() if "/usb" not in info["Id"]]
    if not found:
        check = "its cable and that the tuning file is for its sensor" if tuning else "its cable"
        raise NoCameraModuleError(
            f"no camera module is connected; check {check}, then `rpicam-hello --list-cameras`"
        )
    if (position := module.number or 0) >= len(found):
        there = ", ".join(f"{number} ({sensor})" for number, sensor in enumerate(found))
        raise CameraError(f"there is no camera module {position}; choose from {there}")
    try:
        return Picamera2(position, tuning=tuning)
    except RuntimeError as error:
        cause = str(error.__cause__ or error)
        # libcamera's binding turns the errno into a plain RuntimeError, so only its text is left.
        if os.strerror(errno.EBUSY) in cause:
            raise CameraError(
                "the camera is in use by another program; find it with `fuser -v /dev/media*`"
                " and stop it"
            ) from error
        raise CameraError(f"the camera does not open ({cause}); check its ribbon cable") from error


def _tuning_file(name: str, platform: str) -> str:
    if not os.path.isfile(path := TUNING_FILES / platform / name):
        names = sorted(each.name for each in path.parent.glob("*.json"))
        hint = nearest(path.name, names) if names else "check the path"
        raise SettingsError(f"{path}: no such tuning file; {hint}")
    return str(path)
