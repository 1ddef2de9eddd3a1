"""Which camera `--camera` means on this computer."""

import logging
import sys
from pathlib import Path

from edgescene.errors import CameraError
from edgescene.sources.newest import Feed
from edgescene.sources.picamera import NoCameraModuleError, picamera_feed
from edgescene.sources.webcam import capture_devices, webcam_feed

log = logging.getLogger(__name__)

BOARD_NAME = Path("/sys/firmware/devicetree/base/model")


def camera_feed() -> Feed:
    """A camera module if there is one, else a webcam. A busy module is an error, not a reason."""
    try:
        yield from picamera_feed()
    except NoCameraModuleError as no_module:
        yield from webcam_feed(_webcam(str(no_module)))


def _webcam(why_no_module: str) -> int | Path:
    if sys.platform != "linux":
        return 0
    on_pi = BOARD_NAME.exists() and BOARD_NAME.read_bytes().startswith(b"Raspberry Pi")
    devices = capture_devices(usb_only=on_pi)
    if not devices:
        raise CameraError(f"no camera found: there is no webcam, and {why_no_module}")
    if on_pi:
        log.warning("using the USB camera %s, because %s", devices[0], why_no_module)
    return devices[0]
