"""A stand-in for a camera, which sweeps over a photograph from a pagoda to the shore and back.

NOTICE has the photograph's credit.
"""

import math
import time
from pathlib import Path

import numpy as np
from PIL import Image

from edgescene.core.frame import Frame
from edgescene.sources.live.feed import Feed
from edgescene.sources.live.pace import Pace

PHOTOGRAPH = Path(__file__).with_name("demo.jpg")
_WIDTH, _HEIGHT = 640, 480
# A view's centre and width in the photograph's pixels, and its greatest tilt in radians.
_PAGODA, _SHORE = np.array([230, 213, 370, 0.3]), np.array([475, 255, 230, 0.15])
_SECONDS, _PROGRESS = (0, 4, 5, 11, 12), (0, 0, 1, 1, 0)  # of the way to the shore; it repeats


def sample_feed(pace: Pace) -> Feed:
    """Yield 640x480 frames at that pace."""
    with Image.open(PHOTOGRAPH) as photograph:
        for seconds in pace.ticks():
            yield Frame.from_rgb(np.asarray(view_at(photograph, seconds)), time.monotonic())


def view_at(photograph: Image.Image, seconds: float) -> Image.Image:
    """Return what the camera sees at that time."""
    progress = np.interp(seconds % _SECONDS[-1], _SECONDS, _PROGRESS)
    x, y, width, greatest_tilt = _PAGODA + progress * (_SHORE - _PAGODA)
    tilt = greatest_tilt * math.sin(seconds * 0.9)
    cos, sin = math.cos(tilt), math.sin(tilt)
    turn = width / _WIDTH * np.array([[cos, -sin], [sin, cos]])
    matrix = np.column_stack([turn, (x, y) - turn @ (_WIDTH / 2, _HEIGHT / 2)])
    return photograph.transform(
        (_WIDTH, _HEIGHT), Image.Transform.AFFINE, matrix.ravel().tolist(), Image.Resampling.NEAREST
    )
