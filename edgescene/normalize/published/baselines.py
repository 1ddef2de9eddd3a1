"""The five earlier moment methods that the thesis compares with, from its section 4.2.7.

Each gives every solution that its constraints allow, such as each real root of a cubic and each
sign of a scale, so that a distorted picture gives the same set of views.
"""

import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame, about_centre
from edgescene.normalize.published.affine import cancelling_angle, solutions
from edgescene.normalize.published.moments import Moments, rotation
from edgescene.normalize.resample import resample

_SIGNS = np.array([np.diag(signs) for signs in ((1.0, 1), (-1, 1), (1, -1), (-1, -1))])
_NEGLIGIBLE = 1e-6  # for a third moment at unit variance
_FIFTH_MOMENT_SIZE = 96


def reiss_views(frame: Frame) -> Matrix:
    """XSR: shear x until there is no covariance, scale, and turn until m30 + m12 = 0."""
    moments = Moments.of_frame(frame)
    m = moments.central
    linear = _unit_variance(moments, np.array([[1, -m[1, 1] / m[0, 2]], [0, 1]]))
    return moments.views(_SIGNS @ rotation(cancelling_angle(moments.after(linear))) @ linear)


def pei_views(frame: Frame) -> Matrix:
    """RSR: turn to the principal axes, scale, and turn by the third moments."""
    moments = Moments.of_frame(frame)
    linear = _unit_variance(moments, np.linalg.eigh(moments.covariance())[1].T)
    return moments.views(_SIGNS[:2] @ rotation(cancelling_angle(moments.after(linear))) @ linear)


def rothe_views(frame: Frame) -> Matrix:
    """XYS: shear x until m30 = 0, shear y until there is no covariance, and scale."""
    moments = Moments.of_frame(frame)
    return moments.views(np.concatenate([_SIGNS @ linear for linear in _rothe(moments)]))


def dong_views(frame: Frame) -> Matrix:
    """XYS as in `rothe_views`, with the signs that make m50 and m05 positive."""
    moments = Moments.of_frame(frame)
    linears = _rothe(moments)
    powers = np.linspace(-1, 1, _FIFTH_MOMENT_SIZE) ** 5
    picture = np.empty((3, _FIFTH_MOMENT_SIZE, _FIFTH_MOMENT_SIZE), np.float32)
    for linear, view in zip(linears, moments.views(linears), strict=True):
        # Twice as wide a view, since the fifth moment is made far from the middle.
        light = resample(frame, view @ about_centre(2 * np.eye(2)), picture).sum(axis=0)
        linear *= np.copysign(1, [[light.sum(axis=0) @ powers], [light.sum(axis=1) @ powers]])
    return moments.views(linears)


def zhang_views(frame: Frame) -> Matrix:
    """XYS: shear x until m30 = 0, shear y until m03 = 0, and scale until m21 = m12.

    Where m30 has one real root, no y-shear can make m03 zero, and it removes the covariance.
    """
    moments = Moments.of_frame(frame)
    roots = _unskewed(moments)
    pairs = [np.array([x, y]) for i, x in enumerate(roots) for j, y in enumerate(roots) if i != j]
    linears = []
    for linear in pairs or _rothe(moments):
        linear = _unit_variance(moments, linear)
        m = moments.after(linear)
        conditioning = abs(np.linalg.det(linear)) / np.linalg.norm(linear) ** 2
        if min(abs(m[2, 1]), abs(m[1, 2]), conditioning) > _NEGLIGIBLE:
            # The paper sets both to 1. Here one common factor makes the picture fit the view.
            scales = np.array([[m[1, 2]], [m[2, 1]]])
            linear = linear * scales / np.abs(scales).max()
        linears.append(linear)
    return moments.views(np.array(linears))


def _rothe(moments: Moments) -> Matrix:
    covariance = moments.covariance()
    linears = []
    for x in _unskewed(moments):
        along = covariance @ x
        linears.append(_unit_variance(moments, np.array([x, [-along[1], along[0]]])))
    return np.array(linears)


def _unskewed(moments: Moments) -> list[Matrix]:
    """The one to three directions along which the third moment is zero."""
    # Solved at unit variance, where the cubic is well scaled however thin the picture is.
    whitening = rotation(1) @ solutions(moments)[0, :2, :2]
    m = moments.after(whitening)
    cubic = np.array([m[0, 3], 3 * m[1, 2], 3 * m[2, 1], m[3, 0]])
    roots = np.roots(cubic) if np.abs(cubic).max() > _NEGLIGIBLE else np.zeros(1)
    slopes = np.unique(roots[roots.imag == 0].real.round(9))
    return [np.array([1, slope]) @ whitening for slope in slopes] or [whitening[1]]


def _unit_variance(moments: Moments, linear: Matrix) -> Matrix:
    m = moments.after(linear)
    return np.asarray(linear / np.sqrt([[m[2, 0]], [m[0, 2]]]))
