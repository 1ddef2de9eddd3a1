"""Projective normalization: X. Wei's thesis (2016), chapter 5.

Stage 1 is the affine normalizer. Stage 2 finds t7 and t8, the bottom row of the homography, either
by the thesis's search or by solving two more moment conditions. docs/normalization.md has both.
"""

import cv2
import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.border import Border, border_of
from edgescene.core.frame import Frame
from edgescene.core.homography import SYMMETRIES, crop_view, transform_points
from edgescene.normalize.outline.silhouette import Silhouette, silhouette
from edgescene.normalize.published.affine import affine_matrices, solutions
from edgescene.normalize.published.moments import Moments, as_views
from edgescene.normalize.resample import resample_grey

ITERATIONS = 3
_SIZE = 80  # of the pictures whose moments are taken
_STEPS = 61  # of the search
_NEAREST_HORIZON = 0.7  # the most that t7 x + t8 y may be within the picture
_SKEW_PER_TILT = 0.8  # for a square: what t7 takes from m30 + m12


def projective_views(frame: Frame, search: bool = False, iterations: int = ITERATIONS) -> Matrix:
    """Return the normalized view's four quarter turns and their mirror images (8, 3, 3)."""
    stage_two = _searched if search else _solved
    shape = silhouette(frame, _black_border(frame))
    if shape is None:
        return as_views(affine_matrices(frame))
    matrix = _stage_one(shape, np.eye(3))
    for _ in range(iterations):
        matrix = _stage_one(shape, stage_two(shape, matrix))
    return np.asarray(shape.to_frame @ as_views(matrix) @ SYMMETRIES)


def _black_border(frame: Frame) -> Border:
    found = border_of(frame)
    if found and found.share > 0.6 and found.level < frame.black + found.noise + 2:
        return found  # with its noise
    return Border(frame.black, 0, 0)


def _stage_one(shape: Silhouette, matrix: Matrix) -> Matrix:
    hull = transform_points(matrix, shape.hull)
    low, high = hull.min(axis=0), hull.max(axis=0)
    window = crop_view(*low - 0.03 * (high - low), *high + 0.03 * (high - low))
    picture = resample_grey(shape.light(), np.linalg.solve(matrix, window), _SIZE)
    moments = Moments.of_pixels((picture[..., None] + 0.5).astype(np.uint8))
    return np.asarray(
        solutions(moments)[0] @ np.diag([_SIZE, _SIZE, 1]) @ np.linalg.solve(window, matrix)
    )


def _perspective(t7: float, t8: float) -> Matrix:
    return np.array([[1, 0, 0], [0, 1, 0], [t7, t8, 1]], np.float64)


def _searched(shape: Silhouette, matrix: Matrix) -> Matrix:
    """Equations 5.16 and 5.17, with the moment measured from the edge of the output picture.

    That edge passes from one corner to the next when the long side changes over, which puts a kink
    in the moment and a peak in its fourth difference.
    """
    weights = shape.light()[2::4, 2::4]
    cells = np.argwhere(weights >= 0)[:, ::-1] * 4 + 2.5
    lit = weights.ravel() > 0
    for axis in range(2):
        hull = transform_points(matrix, shape.hull).T
        values = np.linspace(-1, 1, _STEPS)[:, None] * _NEAREST_HORIZON / np.abs(hull[axis]).max()
        edge = (hull[1 - axis] / (1 + values * hull[axis])).min(axis=1)
        cloud = transform_points(matrix, cells[lit]).T
        depth = np.maximum(1 + values * cloud[axis], 0.1)
        mass = weights.ravel()[lit] / (depth * depth * depth)
        moment = (mass * cloud[1 - axis] / depth).sum(axis=1) / (mass.sum(axis=1) + 1e-9) - edge
        best = values[2 + np.diff(moment, 4).argmin(), 0]
        matrix = _perspective(*np.eye(2)[axis] * best) @ matrix
    return matrix


def _solved(shape: Silhouette, matrix: Matrix) -> Matrix:
    """A step towards m30 + m12 = m03 + m21 = 0, for the picture's convex hull at unit variance.

    A parallelogram meets that, and perspective adds to those sums in proportion to t7 and t8. The
    hull stands in for the brightness, or a bright sky would be taken for the nearer end.
    """
    for _ in range(2):
        m = cv2.moments(transform_points(matrix, shape.hull).astype(np.float32))
        spread = np.linalg.cholesky(
            np.array([[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]]) / m["m00"]
        )
        from_unit = np.vstack(
            [np.column_stack([spread, (m["m10"] / m["m00"], m["m01"] / m["m00"])]), (0, 0, 1)]
        )
        matrix = np.linalg.solve(from_unit, matrix)
        hull = transform_points(matrix, shape.hull)
        m = cv2.moments(hull.astype(np.float32))
        tilt = np.array([m["mu30"] + m["mu12"], m["mu03"] + m["mu21"]]) / m["m00"] / _SKEW_PER_TILT
        tilt /= max(1, np.abs(hull @ tilt).max() / _NEAREST_HORIZON)
        matrix = _perspective(*tilt) @ matrix
    return matrix
