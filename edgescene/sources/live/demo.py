"""A built-in stand-in for a camera: a tilting, panning view of a photograph (credit in NOTICE)."""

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
_GREATEST_TILT = math.radians(20)


def sample_feed(pace: Pace) -> Feed:
    with Image.open(PHOTOGRAPH) as photograph:
        for seconds in pace.ticks():
            yield Frame.from_rgb(np.asarray(_glance(photograph, seconds)), time.monotonic())


def _glance(photograph: Image.Image, seconds: float) -> Image.Image:
    tilt = _GREATEST_TILT * math.sin(seconds * 0.9)
    cos, sin = math.cos(tilt), abs(math.sin(tilt))
    # As wide a view as has no blank corner, panned over whatever room is left.
    zoom = 0.95 * photograph.height / (_WIDTH * sin + _HEIGHT * cos)
    room = (photograph.width - zoom * (_WIDTH * cos + _HEIGHT * sin)) / 2
    centre = (photograph.width / 2 - room * math.sin(seconds * 0.4), photograph.height / 2)
    turn = zoom * np.array([[cos, -math.sin(tilt)], [math.sin(tilt), cos]])
    matrix = np.column_stack([turn, centre - turn @ (_WIDTH / 2, _HEIGHT / 2)])
    return photograph.transform(
        (_WIDTH, _HEIGHT), Image.Transform.AFFINE, matrix.ravel().tolist(), Image.Resampling.NEAREST
    )
