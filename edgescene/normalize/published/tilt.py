"""TILT: the homography that gives a picture the lowest rank (Zhang, Ganesh, Liang and Ma, 2012).

This solves equation 5.2 of the thesis by augmented Lagrange multipliers, from coarse to fine.
"""

import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame
from edgescene.core.homography import SYMMETRIES, crop_view
from edgescene.normalize.published.moments import REACH, Moments, rotation
from edgescene.normalize.resample import resample

_SIZES = (24, 40)
_OUTER_STEPS, _INNER_STEPS = 10, 20
_LONGEST_STEP = 0.12  # of half the window: the linearization holds no further
_FROM_UNIT_SQUARE = crop_view(-1, -1, 1, 1)
# Changes of the window: two shears and two tilts. Its centre and size stay, as the paper requires,
# since an empty or magnified window always has a low rank.
_FREE = ([0, 1, 2, 2], [1, 0, 0, 1])


def tilt_views(frame: Frame) -> Matrix:
    """Return the view of lowest rank in all eight turns and mirror images, which rank ignores."""
    windows = _first_windows(frame)
    pictures = [_window_pixels(frame, window, _SIZES[0]) for window in windows]
    window = windows[np.linalg.norm(pictures, "nuc", axis=(1, 2)).argmin()]
    for size in _SIZES:
        for _ in range(_OUTER_STEPS):
            change = np.zeros((3, 3))
            change[_FREE] = _step(_window_pixels(frame, window, size))
            window = window @ (np.eye(3) + change)
            if np.abs(change).max() < 2e-3:
                break
    return np.asarray(window @ _FROM_UNIT_SQUARE @ SYMMETRIES)


def _first_windows(frame: Frame) -> list[Matrix]:
    """The paper's user draws a window. Here it covers the brightness, at each of several turns."""
    moments = Moments.of_frame(frame)
    spread = np.linalg.cholesky(moments.covariance()) * REACH
    turns = [spread @ rotation(angle) for angle in np.radians(range(0, 90, 10))]
    return [np.vstack([np.column_stack([window, moments.centroid]), (0, 0, 1)]) for window in turns]


def _window_pixels(frame: Frame, window: Matrix, size: int) -> Matrix:
    picture = np.empty((3, size, size), np.float32)
    grey = resample(frame, window @ _FROM_UNIT_SQUARE, picture).sum(axis=0, dtype=np.float64)
    return np.asarray(grey / (np.linalg.norm(grey) + 1e-9))


def _step(picture: Matrix) -> Matrix:
    """The change after which the picture is most nearly a low-rank one plus sparse errors."""
    size = len(picture)
    y, x = (np.indices(picture.shape) + 0.5) * (2 / size) - 1
    down, across = np.gradient(picture, 2 / size)
    outward = across * x + down * y
    jacobian = np.stack([across * y, down * x, -outward * x, -outward * y]).reshape(4, -1).T
    jacobian -= np.outer(picture, picture.ravel() @ jacobian)  # the picture is kept at unit norm
    inverse = np.linalg.pinv(jacobian, 1e-6)

    step, errors, multipliers = np.zeros(4), np.zeros_like(picture), np.zeros_like(picture)
    moved, penalty = picture, 1.25
    for _ in range(_INNER_STEPS):
        left, values, right = np.linalg.svd(moved - errors + multipliers / penalty)
        low_rank = left * np.maximum(values - 1 / penalty, 0) @ right
        rest = moved - low_rank + multipliers / penalty
        errors = np.sign(rest) * np.maximum(np.abs(rest) - size**-0.5 / penalty, 0)
        step = inverse @ (low_rank + errors - picture - multipliers / penalty).ravel()
        moved = picture + (jacobian @ step).reshape(size, size)
        multipliers += penalty * (moved - low_rank - errors)
        penalty *= 1.5
    return np.asarray(step / max(1, np.abs(step).max() / _LONGEST_STEP))
