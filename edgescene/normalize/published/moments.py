"""The moments of a picture's brightness, and views from the matrices that normalize them."""

from typing import NamedTuple, Self

import numpy as np

from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.frame import Frame
from edgescene.core.homography import crop_view
from edgescene.normalize.published import _affine

# An evenly lit rectangle reaches the square root of 3 deviations each way, so it fills the view.
REACH = 3**0.5
_WINDOW = crop_view(-REACH, -REACH, REACH, REACH)


class Moments(NamedTuple):
    """The moments of a picture's brightness, up to the fourth order.

    A pixel counts as a square, so even one has a variance. A black picture counts as evenly lit.

    Attributes:
        centroid: x and y, in pixels.
        central: (5, 5). At [p, q] is the mean of x^p y^q about the centroid, for p + q up to 4.
    """

    centroid: tuple[float, float]
    central: Matrix

    @classmethod
    def of_frame(cls, frame: Frame) -> Self:
        """Measure a frame's stored pixels."""
        return cls.of_pixels(frame.planes[0], frame.format == "bgr", frame.black)

    @classmethod
    def of_pixels(cls, pixels: Pixels, blue_first: bool = False, black: int = 0) -> Self:
        """Measure bytes of shape (height, width, channels), counting from level `black`."""
        central = np.empty((5, 5))
        centroid = _affine.measure(pixels, blue_first, black, central)
        if centroid is None:
            return cls.of_pixels(np.ones((*pixels.shape[:2], 1), np.uint8))
        return cls(centroid, central)

    def after(self, linear: Matrix) -> Matrix:
        """Return the central moments after a 2x2 matrix, by the thesis's Proposition 1."""
        result = np.empty((5, 5))
        _affine.transform(self.central, np.asarray(linear, np.float64), result)
        return result

    def covariance(self) -> Matrix:
        """Return the 2x2 covariance of x and y."""
        m = self.central
        return np.array([[m[2, 0], m[1, 1]], [m[1, 1], m[0, 2]]])

    def centring(self, linears: Matrix) -> Matrix:
        """Extend matrices (count, 2, 2) to 3x3 ones that first move the centroid to 0."""
        matrices = np.zeros((len(linears), 3, 3))
        matrices[:, :2, :2], matrices[:, :2, 2] = linears, -linears @ self.centroid
        matrices[:, 2, 2] = 1
        return matrices

    def views(self, linears: Matrix) -> Matrix:
        """Return the views of matrices (count, 2, 2) that take pixels to unit variance."""
        return as_views(self.centring(linears))


def as_views(matrices: Matrix) -> Matrix:
    """Turn matrices that take pixels to unit variance into views."""
    return np.asarray(np.linalg.inv(matrices) @ _WINDOW, np.float64)


def rotation(angle: float) -> Matrix:
    """Return the 2x2 matrix of a turn by `angle` radians."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])
