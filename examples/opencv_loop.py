"""Scenes in your own OpenCV loop: python opencv_loop.py [video file or URL]"""

import sys
import time
from pathlib import Path

import cv2

import edgescene

source = sys.argv[1] if len(sys.argv) > 1 else 0  # the first webcam
capture, is_file = cv2.VideoCapture(source), Path(str(source)).is_file()
if not capture.isOpened():
    sys.exit(f"cannot open {source}")

tracker, start = edgescene.load().tracker(), time.monotonic()
while (pixels := capture.read()[1]) is not None:
    # A file is read faster than it plays, so it needs its own clock.
    seconds = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if is_file else time.monotonic() - start
    reading = tracker.update(edgescene.Frame.from_bgr(pixels), seconds)
    if reading.changed:
        print(f"{seconds:6.1f} s  {reading.label}")
capture.release()
