"""Views that need no look at the pixels."""

import numpy as np

from edgescene.sources.frame import Frame, Matrix, about_centre

MIRROR: Matrix = np.array([[-1.0, 0, 1], [0, 1, 0], [0, 0, 1]])


def whole(frame: Frame) -> Matrix:
    """All of the frame, upright. It is squeezed into the square, so nothing is cropped away."""
    stored = np.array([[frame.width, 0, 0], [0, frame.height, 0], [0, 0, 1]], np.float64)
    return stored if frame.orientation is None else stored @ frame.orientation


def rolled(angle: float) -> Matrix:
    """Within the unit square, the central 70% turned by `angle` radians: no corner is blank."""
    cos, sin = np.cos(angle), np.sin(angle)
    return about_centre(0.7 * np.array([[cos, -sin], [sin, cos]]))
