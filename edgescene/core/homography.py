"""Views, and the geometry of them that needs no look at the pixels.

A view is the 3x3 matrix that takes the unit square to the stored frame.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame, about_centre

CORNERS: Matrix = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
MIRROR = about_centre([[-1, 0], [0, 1]])
# Each shows the last one's picture turned anticlockwise, as np.rot90 does.
QUARTER_TURNS: Matrix = np.array(
    [np.linalg.matrix_power(about_centre([[0, -1], [1, 0]]), turns) for turns in range(4)]
)
SYMMETRIES: Matrix = np.concatenate([QUARTER_TURNS, QUARTER_TURNS @ MIRROR])


def full_frame_view(frame: Frame) -> Matrix:
    """Return the view of the whole frame, upright and squeezed into the square."""
    stored = np.array([[frame.width, 0, 0], [0, frame.height, 0], [0, 0, 1]], np.float64)
    return stored if frame.orientation is None else stored @ frame.orientation


def crop_view(left: float, top: float, right: float, bottom: float) -> Matrix:
    """Return the view of a rectangle, given in pixels.

    >>> transform_points(crop_view(10, 20, 110, 70), [(0, 0), (1, 1)]).tolist()
    [[10.0, 20.0], [110.0, 70.0]]
    """
    return np.array([[right - left, 0, left], [0, bottom - top, top], [0, 0, 1]], np.float64)


def homography_from_corners(corners: ArrayLike) -> Matrix:
    """Return the view with these corners, (4, 2), clockwise from the top left."""
    first, second, third, fourth = np.column_stack([np.asarray(corners, np.float64), np.ones(4)])
    a, b, c = np.linalg.solve(np.column_stack([second, fourth, -first]), third)
    return np.asarray(
        np.column_stack([a * second - c * first, b * fourth - c * first, c * first]) / c
    )


def transform_points(matrix: Matrix, points: ArrayLike) -> Matrix:
    """Apply a homography to points of shape (count, 2)."""
    result = np.asarray(points) @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(result[:, :2] / result[:, 2:], np.float64)


def symmetry_between(first: Matrix, second: Matrix) -> int | None:
    """Return the index in SYMMETRIES of what makes `second` from `first`, or None."""
    gaps = np.abs(first @ SYMMETRIES - second).max(axis=(1, 2))
    return int(gaps.argmin()) if gaps.min() < 1e-9 * np.abs(first).max() else None


def axes(frame: Frame, view: Matrix) -> tuple[complex, complex]:
    """Return a view's right and down at its middle, as x + iy in the frame's square pixels."""
    (a, b, c), (d, e, f), (g, h, i) = view.tolist()
    depth = (g + h) / 2 + i
    x, y = ((a + b) / 2 + c) / depth, ((d + e) / 2 + f) / depth
    right = complex((a - g * x) * frame.pixel_aspect, d - g * y)
    down = complex((b - h * x) * frame.pixel_aspect, e - h * y)
    return right / depth, down / depth


def shape(frame: Frame, view: Matrix) -> tuple[float, float]:
    """Return the width and height of what a view shows, in pixels."""
    right, down = axes(frame, view)
    return abs(right), abs(down)


def rolled(angle: float, aspect: float = 1.0) -> Matrix:
    """Return a rolled crop of a view `aspect` wide and 1 high: 70% of its central square.

    What it shows is turned anticlockwise by `angle` radians, and no corner is blank.
    """
    return turned(angle, aspect, 0.7 * min(aspect, 1), 0.7 * min(aspect, 1))


def levelled(angle: float, aspect: float) -> Matrix:
    """Return what levels a scene turned clockwise by `angle`, in a view of this `aspect`.

    It keeps the view's area, since blank corners cost less accuracy than a narrower view does.
    """
    return turned(angle, aspect, aspect ** math.cos(angle) ** 2, aspect ** math.sin(angle) ** 2)


def turned(angle: float, aspect: float, width: float, height: float) -> Matrix:
    """Return a central rectangle turned clockwise by `angle`, in a view `aspect` by 1."""
    cos, sin = math.cos(angle), math.sin(angle)
    return about_centre(
        [[cos * width / aspect, -sin * height / aspect], [sin * width, cos * height]]
    )
