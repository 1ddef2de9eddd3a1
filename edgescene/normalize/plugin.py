"""A plug-in normalizer, which takes a plain picture and says where in it to look."""

from contextlib import suppress

import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame
from edgescene.core.homography import CORNERS, crop_view, full_frame_view, homography_from_corners
from edgescene.normalize.resample import upright_pixels
from edgescene.util import plugins

_LONGEST_SIDE = 640


class PluginViews:
    """Called on a frame, it returns the plug-in's views of it, as (count, 3, 3)."""

    def __init__(self, name: str) -> None:
        self._name, self._function = name, plugins.load("normalizer", name)

    def __call__(self, frame: Frame) -> Matrix:
        """Show the plug-in a small upright copy, in whose pixels it answers."""
        pixels = upright_pixels(frame, _LONGEST_SIDE)
        to_unit_square = np.linalg.inv(crop_view(0, 0, *pixels.shape[1::-1]))
        return np.asarray(
            full_frame_view(frame) @ to_unit_square @ self._views(self._function(pixels))
        )

    def _views(self, answer: Matrix) -> Matrix:
        if answer.ndim > 3 or not answer.size or answer.shape[-2:] not in ((4, 2), (3, 3)):
            fault = f"returned shape {answer.shape}, not four corners (4, 2) or a matrix (3, 3)"
            raise plugins.faulty("normalizer", self._name, fault)
        views = answer.reshape(-1, *answer.shape[-2:])
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            if views.shape[1] == 4:
                views = np.array([*map(homography_from_corners, views)])
            views = views / views[:, 2:, 2:]
            depths = 1 + views[:, 2, :2] @ CORNERS.T
            if np.isfinite(views).all() and (depths > 0).all() and np.linalg.det(views).all():
                return views
        fault = f"returned a view that is flat or folded over: {answer.tolist()}"
        raise plugins.faulty("normalizer", self._name, fault)
