"""Affine normalization by moments: X. Wei's thesis (2016), chapter 4, and its forerunner."""

import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame
from edgescene.normalize.published import _affine
from edgescene.normalize.published.moments import Moments, as_views, rotation


def affine_matrices(frame: Frame) -> Matrix:
    """Return the eight solutions (8, 3, 3), from stored pixels to normalized coordinates.

    There the brightness has zero mean, unit variance in x and y, no covariance and the largest
    possible (2, 2) moment. The first solution has the largest (2, 1) and then (1, 2) moment; three
    quarter turns of it follow, and then the mirror images of those four.

    Any affine distortion of a picture on a black border gives the same eight normalized pictures
    in the same order. A symmetric picture ties, and the order is then arbitrary.
    """
    return solutions(Moments.of_frame(frame))


def solutions(moments: Moments) -> Matrix:
    """Return the eight matrices of `affine_matrices`, from moments that are already measured."""
    linears = np.empty((8, 2, 2))
    _affine.solve(moments.central, linears)
    return moments.centring(linears)


def affine_views(frame: Frame) -> Matrix:
    """Return the first solution's four quarter turns. Mirror images show nothing new."""
    return as_views(affine_matrices(frame)[:4])


def third_order(moments: Moments) -> Matrix:
    """Return the 2x2 matrix that meets equation 9 of Wei, Phung and Bouzerdoum (ICIP 2014).

    After it there is unit variance and no covariance, the (3, 0) and (1, 2) moments cancel, and
    neither the (2, 1) nor the (1, 2) moment is negative.
    """
    whitening = solutions(moments)[0, :2, :2]
    linear = rotation(cancelling_angle(moments.after(whitening))) @ whitening
    m = moments.after(linear)
    return np.asarray(np.copysign(1, [[m[1, 2]], [m[2, 1]]]) * linear)


def cancelling_angle(m: Matrix) -> float:
    """Return the turn that makes m[3, 0] + m[1, 2] zero, with m[0, 3] + m[2, 1] >= 0."""
    return float(np.arctan2(m[3, 0] + m[1, 2], m[0, 3] + m[2, 1]))


def icip_views(frame: Frame) -> Matrix:
    """Return four quarter turns of `third_order`, turned to the largest (2, 2) moment."""
    moments = Moments.of_frame(frame)
    linear = third_order(moments)
    m = moments.after(linear)
    angle = np.arctan2(4 * (m[3, 1] - m[1, 3]), 6 * m[2, 2] - m[4, 0] - m[0, 4]) % (2 * np.pi) / 4
    turns = np.array([rotation(angle + quarter * np.pi / 2) for quarter in range(4)])
    return moments.views(turns @ linear)
