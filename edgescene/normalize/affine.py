"""Affine normalization by image moments: X. Wei's thesis (2016), chapter 4."""

import numpy as np

from edgescene.normalize import _affine
from edgescene.sources.frame import Frame, Matrix

# An evenly lit rectangle reaches the square root of 3 deviations each way, so it fills the view.
_REACH = 3**0.5
_UNIT_SQUARE = np.array([[2 * _REACH, 0, -_REACH], [0, 2 * _REACH, -_REACH], [0, 0, 1]])


def affine_matrices(frame: Frame) -> Matrix:
    """The eight solutions, shape (8, 3, 3), each from stored pixels to normalized coordinates.

    There the brightness has zero mean, unit variance in x and y, no covariance and the largest
    possible (2, 2) moment. The first solution has the largest (2, 1) and then (1, 2) moment; three
    quarter turns of it follow, and then the mirror images of those four.

    Any affine distortion of a picture on a black surround gives the same eight normalized pictures
    in the same order. A symmetric picture ties, and the order is then arbitrary. A black one is
    treated as evenly lit.
    """
    matrices = np.empty((8, 3, 3))
    black = 16 if frame.format == "yuv" and not frame.coding.full_range else 0
    if not _affine.solve(frame.planes[0], frame.format == "bgr", black, matrices):
        _affine.solve(np.ones((frame.height, frame.width, 1), np.uint8), False, 0, matrices)
    return matrices


def affine_views(frame: Frame) -> Matrix:
    """The first solution's four quarter turns. Their mirror images would show nothing new."""
    return np.asarray(np.linalg.inv(affine_matrices(frame)[:4]) @ _UNIT_SQUARE, np.float64)
