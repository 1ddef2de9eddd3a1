"""The four straight sides of a silhouette."""

from typing import NamedTuple

import cv2
import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.homography import transform_points
from edgescene.normalize.outline import _sides
from edgescene.normalize.outline.silhouette import Silhouette


class Quadrilateral(NamedTuple):
    """Four sides that were fitted to a silhouette, and how well they fit."""

    corners: Matrix  # (4, 2), in pixels of the frame, clockwise
    on_border: int  # how many sides are only the frame's own
    straightness: float  # the share of the boundary that lies on the sides


def quadrilateral(shape: Silhouette, width: int, height: int) -> Quadrilateral | None:
    """Fit four sides to a silhouette in a frame of this size, or return None."""
    x, y = transform_points(shape.to_frame, shape.points).T
    wide, tall = np.hypot(*shape.to_frame[:2, :2].T)  # one pixel of the close-up
    at_border = (x < wide) | (x > width - wide) | (y < tall) | (y > height - tall)
    lines, claimed = np.empty((4, 3)), np.zeros(len(x), np.uint8)
    on_border = _sides.fit(shape.points, at_border.view(np.uint8), shape.hull, claimed, lines)
    if on_border < 0:
        return None

    lines = lines[np.arctan2(lines[:, 1], lines[:, 0]).argsort()]
    (a, b, c), (d, e, f) = lines[[3, 0, 1, 2]].T, lines.T
    bends = a * e - b * d
    if bends.min() < 0.05:
        return None  # two neighbours are parallel, or meet on the wrong side
    corners = (np.array([b * f - c * e, c * d - a * f]) / bends).T.astype(np.float32, "C")
    # Restoring cut corners adds some area to the hull. The limits were set by eye.
    growth = cv2.contourArea(corners) / cv2.contourArea(shape.hull)
    if not (cv2.isContourConvex(corners) and 0.8 < growth < 1.5):
        return None
    free = claimed[~at_border]
    straightness = np.count_nonzero(free) / max(len(free), 1)
    return Quadrilateral(transform_points(shape.to_frame, corners), on_border, float(straightness))
