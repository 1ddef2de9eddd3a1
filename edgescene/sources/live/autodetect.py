"""Which camera `--camera` means on this computer."""

import logging
import sys
from contextlib import closing
from pathlib import Path

from edgescene.errors import CameraError
from edgescene.sources.live.feed import Feed
from edgescene.sources.live.picamera import CameraModule, NoCameraModuleError, picamera_feed
from edgescene.sources.live.webcam import capture_devices, webcam_feed

log = logging.getLogger(__name__)

BOARD_NAME = Path("/sys/firmware/devicetree/base/model")


class Camera:
    """The camera module if there is one, or else a webcam. A busy module is an error."""

    def __init__(self, module: CameraModule, fps: float) -> None:
        self._module, self._fps = module, fps
        self._has_module = module != CameraModule()

    def feed(self) -> Feed:
        """Open the camera. Once a module has worked or been set up, no webcam stands in."""
        try:
            with closing(picamera_feed(self._module, self._fps)) as frames:
                for frame in frames:
                    self._has_module = True
                    yield frame
        except NoCameraModuleError as no_module:
            if self._has_module:
                raise
            yield from webcam_feed(_webcam(str(no_module)))


def board_name() -> str:
    """Return a name such as "Raspberry Pi 5 Model B Rev 1.0", or an empty one on a PC."""
    return BOARD_NAME.read_text("ascii", "replace").strip("\0\n") if BOARD_NAME.exists() else ""


def _webcam(why_no_module: str) -> int | Path:
    if sys.platform != "linux":
        return 0
    on_pi = board_name().startswith("Raspberry Pi")
    devices = capture_devices(usb_only=on_pi)
    if not devices:
        if not (on_pi or "picamera2" in sys.modules):
            raise CameraError("no camera found; plug in a webcam, or give --source or --sample")
        raise CameraError(f"no camera found: there is no webcam, and {why_no_module}")
    if on_pi:
        log.warning("using the USB camera %s, because %s", devices[0], why_no_module)
    return devices[0]
