"""Random views of a training picture, as a cheap camera in an awkward place might give them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.export import damage
from edgescene.sources.frame import Pixels
from export.builtin.recipe import Stage

Window = NDArray[np.float64]
_CORNERS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])


def random_window(random: np.random.Generator, rolled_share: float) -> Window:
    """A 2x3 matrix from the view to the picture, both running from -1 to 1. No blank corners."""
    rolled = random.random() < rolled_share
    angle = random.uniform(-np.pi, np.pi) if rolled else random.normal(0, 0.04)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    # Frames reach the network squashed to a square, so widths from 3:4 to 16:9 must look familiar.
    aspect = np.exp(random.uniform(-0.25, 0.35))
    linear = turn @ np.diag([random.choice([-1, 1]) * aspect, 1])
    reach = np.abs(linear @ _CORNERS).max(axis=1)
    zoom = random.uniform(0.85 if rolled else 0.65, 1) / reach.max()
    shift = random.uniform(-1, 1, 2) * (1 - zoom * reach)
    return np.column_stack([zoom * linear, shift])


def look_through(picture: Pixels, window: Window, size: int) -> Pixels:
    """The square view of a square picture through a window."""
    side = picture.shape[0]
    linear = window[:, :2] * side / size
    shift = (window[:, 2] + 1) * side / 2 - 0.5 - linear @ np.full(2, (size - 1) / 2)
    view = cv2.warpAffine(
        picture,
        np.column_stack([linear, shift]),
        (size, size),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(view, np.uint8)


def roll_of(window: Window) -> float:
    """How far clockwise the picture's up points in the view, in radians."""
    x, y = np.linalg.solve(window[:, :2], [0, -1])
    return float(np.arctan2(x, -y))


def random_view(
    picture: Pixels, window: Window, size: int, stage: Stage, random: np.random.Generator
) -> Pixels:
    if random.random() < stage.damaged_share:
        picture = _damaged(picture, random)
    exposure = np.exp(random.normal(0, 0.12)) * random.normal(1, 0.03, 3)
    view = cv2.transform(look_through(picture, window, size), np.diag(exposure))
    if random.random() < stage.grey_share:
        view[:] = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)[..., None]
    if random.random() < stage.levelled_share:
        centre, angle, scale = (size / 2, size / 2), random.uniform(0, 90), random.uniform(1, 1.25)
        turn = cv2.getRotationMatrix2D(centre, angle, scale)
        view = cv2.multiply(view, cv2.warpAffine(np.ones_like(view), turn, (size, size)))
    return np.asarray(view, np.uint8)


def _damaged(picture: Pixels, random: np.random.Generator) -> Pixels:
    match random.integers(3):
        case 0:
            return damage.motion_blur(picture, random.uniform(0.015, 0.07), random)
        case 1:
            return damage.dim(picture, random.uniform(0.12, 0.6), random.uniform(1, 9), random)
        case _:
            return damage.jpeg(picture, int(random.integers(6, 30)))
