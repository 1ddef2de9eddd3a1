"""A webcam, through OpenCV."""

import os
import sys
import time
from pathlib import Path

from edgescene.core.frame import Frame
from edgescene.errors import CameraError
from edgescene.sources.live.feed import Feed

VIDEO_DEVICES = Path("/sys/class/video4linux")


def capture_devices(usb_only: bool) -> list[Path]:
    """List Linux's cameras. `usb_only` leaves out a Pi's codecs and image processor."""
    nodes = sorted(VIDEO_DEVICES.glob("video*"), key=lambda node: (len(node.name), node.name))
    return [
        Path("/dev", node.name)
        for node in nodes
        if (node / "index").read_text().strip() == "0"  # further nodes carry only metadata
        and (not usb_only or "/usb" in str(node.resolve()))
    ]


def webcam_feed(device: int | Path) -> Feed:
    """Yield BGR frames from a webcam, given by its number or its device file."""
    if isinstance(device, int) and sys.platform == "linux":
        device = Path(f"/dev/video{device}")
    if isinstance(device, Path) and not device.exists():
        raise CameraError(
            f"{device}: no such camera; plug it in, or list them with `ls /dev/video*`"
        )
    if isinstance(device, Path) and not os.access(device, os.R_OK | os.W_OK):
        raise CameraError(f"{device}: permission denied; add your user to the `video` group")

    import cv2  # large, and needed for nothing else on the device

    capture = cv2.VideoCapture(device if isinstance(device, int) else str(device))
    try:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
        arrived, pixels = capture.read()
        if not arrived:
            raise CameraError(
                f"camera {device} gives no picture: it is in use by another program, or is no"
                " camera; close that program or choose another with --source"
            )
        while arrived:
            yield Frame.from_bgr(pixels.astype("uint8", copy=False), time.monotonic())
            arrived, pixels = capture.read()
        raise CameraError(f"camera {device} has stopped; check its cable")
    finally:
        capture.release()
