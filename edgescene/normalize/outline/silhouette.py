"""Where a picture ends and its border begins.

A sheared picture can be a few pixels thin and thousands long. So it is first found roughly, and
then looked at closely through the affine view that makes it round, where noise averages out along
it and every edge is as easy to place as any other.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core import _border
from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.border import Border
from edgescene.core.frame import Frame
from edgescene.core.homography import crop_view, transform_points
from edgescene.normalize.resample import resample_grey

# The numbers in this file were set by eye. The thresholds grow with the border's noise, by a few
# standard deviations of what is left of it after averaging.
SIZE = 112  # of the close-up
_MARGIN = 1.12
_FAINTEST = 3.0  # levels from the border; ringing stays below this once it is averaged
_ROUGH_PIXELS = 20_000
_ENOUGH_PIXELS = 600_000  # a frame with four times as many is read on a grid


class Silhouette(NamedTuple):
    """What stands out from the border. Coordinates are pixels of the close-up."""

    to_frame: Matrix
    contrast: NDArray[np.float32]  # (SIZE, SIZE), distance from the border's level
    points: NDArray[np.float32]  # (count, 2), on the boundary
    hull: NDArray[np.float32]  # (corners, 2), of those points, clockwise on the screen
    fill: float  # the share of the hull that stands out from the border

    def light(self) -> Pixels:
        """Return the contrast as bytes of shape (SIZE, SIZE)."""
        return np.asarray((self.contrast + 0.5).astype(np.uint8))

    def solid(self) -> Pixels:
        """Return the hull, filled, as pixels of shape (SIZE, SIZE, 1)."""
        pixels = np.zeros((SIZE, SIZE, 1), np.uint8)
        sixteenths = ((self.hull - 0.5) * 16).round().astype(np.int32)
        cv2.fillConvexPoly(pixels, sixteenths, (1,), shift=4)
        return pixels


def silhouette(frame: Frame, border: Border, least_fill: float = 0.0) -> Silhouette | None:
    """Find what stands out from the border, or None if it fills less than `least_fill`."""
    grey, from_grid = _grey(frame.planes[0])
    view = _rough_view(grey, border, least_fill)
    if view is None:
        return None
    to_grid = view @ np.diag([1 / SIZE, 1 / SIZE, 1])
    close_up = resample_grey(grey, view, SIZE, round(border.level))

    # Each pixel of the close-up averages so many of the grid's, and a blur may add to those.
    averaged = max(abs(np.linalg.det(to_grid)), 1)
    blur = min(border.noise / math.sqrt(4 * math.pi * averaged) / 0.9, 2)
    if blur > 0.4:
        cv2.GaussianBlur(close_up, (0, 0), blur, close_up)
        averaged *= 4 * math.pi * blur**2
    # The level was judged from a few hundred pixels, so noise leaves it a little uncertain too.
    threshold = max(_FAINTEST, border.noise * (4.5 / math.sqrt(averaged) + 0.15))
    return traced(from_grid @ to_grid, np.abs(close_up - np.float32(border.level)), threshold)


def traced(to_frame: Matrix, contrast: NDArray[np.float32], threshold: float) -> Silhouette | None:
    """Trace the boundary of the contrast above a threshold, or return None if it is tiny."""
    points = np.empty((4 * SIZE, 2), np.float32)
    points = points[: _border.edge_points(contrast, threshold, points)]
    hull = np.asarray(cv2.convexHull(points), np.float32)[:, 0] if len(points) > 2 else points[:0]
    if len(hull) < 3 or (area := cv2.contourArea(hull)) < 16:
        return None
    fill = np.count_nonzero(contrast > threshold) / area
    return Silhouette(to_frame, contrast, points, hull, float(fill))


def _grey(plane: Pixels) -> tuple[Pixels, Matrix]:
    """Green or luma, and the matrix from its pixels to the plane's."""
    height, width, depth = plane.shape
    channel, step = int(depth > 1), math.isqrt(height * width // _ENOUGH_PIXELS)
    if not 1 < step < min(height, width):
        return np.asarray(cv2.extractChannel(plane, channel), np.uint8), np.eye(3)
    first = step // 2
    shift = first + (1 - step) / 2  # so that the centres of the pixels agree
    grid = np.ascontiguousarray(plane[first::step, first::step, channel])
    return grid, crop_view(shift, shift, shift + step, shift + step)


def _rough_view(grey: Pixels, border: Border, least_fill: float) -> Matrix | None:
    """The affine view in which all that stands out is round, with a margin about it."""
    height, width = grey.shape
    cell = max(math.sqrt(grey.size / _ROUGH_PIXELS) // 2 * 2, border.noise // 2.5, 1)
    cell = int(min(cell, 8, height / 8, width / 8)) or 1
    small = cv2.resize(
        grey[: height // cell * cell, : width // cell * cell],
        (width // cell, height // cell),
        interpolation=cv2.INTER_AREA,
    )
    threshold = max(_FAINTEST, border.noise * (3.5 / cell + 0.1))
    plain = np.array([border.level - threshold]), np.array([border.level + threshold])
    stands_out = cv2.bitwise_not(cv2.inRange(small, *plain))
    if border.noise > 1:
        # Lone cells are noise: keep those with two neighbours or more.
        stands_out[cv2.blur(stands_out, (3, 3)) < 80] = 0
    patches, _ = cv2.findContours(stands_out, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    sizes = [cv2.contourArea(patch) + len(patch) for patch in patches]
    if not sizes:
        return None
    least = 0.02 * max(sizes)
    centres = cv2.convexHull(
        np.concatenate([p for p, size in zip(patches, sizes, strict=True) if size >= least])
    )
    corners = (centres + np.array([[0, 0], [1, 0], [1, 1], [0, 1]])).reshape(-1, 2)
    hull = cv2.convexHull(corners.astype(np.float32))[:, 0]
    m = cv2.moments(hull)
    if cv2.countNonZero(stands_out) < least_fill * m["m00"]:
        return None
    # The symmetric root turns nothing, so an upright picture stays upright.
    variances, directions = np.linalg.eigh([[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]])
    spread = np.eye(3)
    spread[:2, :2] = directions * np.sqrt(variances / m["m00"]) @ directions.T
    rounded = transform_points(np.linalg.inv(spread), hull)
    low, high = rounded.min(axis=0), rounded.max(axis=0)
    middle, reach = (low + high) / 2, (high - low).max() / 2 * _MARGIN
    return np.asarray(
        np.diag([cell, cell, 1.0]) @ spread @ crop_view(*middle - reach, *middle + reach)
    )
