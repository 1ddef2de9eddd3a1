"""Random views of a training picture, as a cheap camera in an awkward place might give them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Pixels
from edgescene.export.data import lighting
from export.builtin import conditions
from export.builtin.recipe import Shares

Window = NDArray[np.float64]
SQUARE_ROLLS = 0.4  # the share of rolled views that are turned by whole quarters
_CORNERS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])


def random_window(random: np.random.Generator, shares: Shares) -> Window:
    """A 2x3 matrix from the view to the picture, both running from -1 to 1. No blank corners."""
    rolled = random.random() < shares.rolled
    angle = random.normal(0, 0.04) if random.random() < 0.5 else 0
    if rolled:
        # Cameras are often mounted on their side or upside down, and such a view needs no crop.
        is_square = random.random() < SQUARE_ROLLS
        angle += random.integers(4) * np.pi / 2 if is_square else random.uniform(-np.pi, np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    # Frames reach the network squeezed square, so shapes from 9:16 to 5:2 must look familiar.
    is_odd = not rolled and random.random() < shares.odd_shape
    aspect = np.exp(random.uniform(-0.7, 0.7) if is_odd else random.uniform(-0.15, 0.2))
    linear = turn @ np.diag([random.choice([-1, 1]) * aspect, 1])
    reach = np.abs(linear @ _CORNERS).max(axis=1)
    zoom = random.uniform(0.92 if rolled or is_odd else 0.74, 1) / reach.max()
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
    picture: Pixels, window: Window, size: int, shares: Shares, random: np.random.Generator
) -> Pixels:
    """Look through the window, under conditions that are each drawn with their share."""
    for share, change in (
        (shares.night, lighting.night),
        (shares.bright_ground, conditions.bright_ground),
        (shares.snow, conditions.snow),
        (shares.other_sharpness, conditions.other_sharpness),
        (shares.damaged, conditions.damaged),
    ):
        if random.random() < share:
            picture = change(picture, random)
    exposure = np.exp(random.normal(0, 0.12)) * random.normal(1, 0.03, 3)
    view = np.asarray(
        cv2.transform(look_through(picture, window, size), np.diag(exposure)), np.uint8
    )
    for share, change in (
        (shares.underexposed, conditions.underexposed),
        (shares.colour_cast, lighting.colour_cast),
        (shares.grey, lighting.grey),
        (shares.text, conditions.burnt_in_text),
        (shares.black_corners, _black_corners),
    ):
        if random.random() < share:
            view = change(view, random)
    return view


def _black_corners(picture: Pixels, random: np.random.Generator) -> Pixels:
    """As a rolled frame has once it is turned back."""
    size = len(picture)
    centre, angle, scale = (size / 2, size / 2), random.uniform(0, 90), random.uniform(1, 1.25)
    turn = cv2.getRotationMatrix2D(centre, angle, scale)
    inside = cv2.warpAffine(np.ones_like(picture), turn, (size, size))
    return np.asarray(cv2.multiply(picture, inside), np.uint8)
