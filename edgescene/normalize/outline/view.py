"""Undoing a distortion by the picture's outline."""

import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.border import Border
from edgescene.core.frame import Frame
from edgescene.core.homography import homography_from_corners
from edgescene.normalize.outline.quadrilateral import Quadrilateral, quadrilateral
from edgescene.normalize.outline.silhouette import Silhouette, silhouette, traced
from edgescene.normalize.published.affine import solutions
from edgescene.normalize.published.moments import Moments, as_views

# All were set by eye; tests/normalize/test_outline.py has the cases that they must tell apart.
_LEAST_STRAIGHTNESS = 0.4
_PLAINLY_STRAIGHT = 0.8
_BOLD = 0.3  # times the mean contrast
# What it takes to call an unasked-for outline real, and not a lamp at night or a tower in the sky.
_LEAST_FILL = 0.35
_SURE_STRAIGHTNESS = 0.55
_SURE_BORDER = 0.85
_SURE_THINNESS = 3.0


def outline_view(frame: Frame, border: Border, only_if_sure: bool) -> Matrix | None:
    """Find the view that fills the square with the picture, up to a quarter turn.

    If the outline is no quadrilateral, its moments stand in for the corners.
    """
    shape = silhouette(frame, border, _LEAST_FILL * only_if_sure)
    if shape is None:
        return None
    sides = _straightest(shape, frame)
    if sides and (
        _is_sure(sides, frame) if only_if_sure else sides.straightness > _LEAST_STRAIGHTNESS
    ):
        return homography_from_corners(sides.corners)
    if only_if_sure and not (border.share > _SURE_BORDER and _is_sliver(shape)):
        return None
    return _by_moments(shape)


def _straightest(shape: Silhouette, frame: Frame) -> Quadrilateral | None:
    """A faint threshold keeps dark content, and a bold one loses ringing and stray specks."""
    faint = quadrilateral(shape, frame.width, frame.height)
    if faint and faint.straightness > _PLAINLY_STRAIGHT:
        return faint
    bolder = traced(shape.to_frame, shape.contrast, _BOLD * float(shape.contrast.mean()))
    bold = bolder and quadrilateral(bolder, frame.width, frame.height)
    return max(filter(None, (faint, bold)), key=lambda fit: fit.straightness, default=None)


def _is_sure(sides: Quadrilateral, frame: Frame) -> bool:
    if sides.straightness < _SURE_STRAIGHTNESS or sides.on_border > 2:
        return False
    # A side may lie along the border of a canvas that was made to fit the picture.
    in_shares = sides.corners / (frame.width, frame.height)
    fits = (in_shares.min(axis=0) < 0.03).all() and (in_shares.max(axis=0) > 0.97).all()
    return bool(sides.on_border == 0 or fits)


def _is_sliver(shape: Silhouette) -> bool:
    """Long, thin and solid: so sheared that leaving it alone is sure to be wrong."""
    return bool(np.linalg.cond(shape.to_frame[:2, :2]) > _SURE_THINNESS and shape.fill > 0.5)


def _by_moments(shape: Silhouette) -> Matrix:
    first = as_views(solutions(Moments.of_pixels(shape.solid()))[:5:4])
    unmirrored = first[int(np.linalg.det(first[0]) < 0)]
    return np.asarray(shape.to_frame @ unmirrored)
