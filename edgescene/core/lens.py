"""A lens calibration, as OpenCV's tools and ROS save it."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame, Lens
from edgescene.core.homography import crop_view
from edgescene.core.lens_file import numbers_in, read_entries
from edgescene.errors import SettingsError

_MATRIX_KEYS = ("camera_matrix", "cameraMatrix", "K", "mtx")
_DIST_KEYS = ("distortion_coefficients", "dist_coeffs", "dist_coeff", "distCoeffs", "D", "dist")
_WIDEST = math.tan(math.radians(55))  # off the axis; beyond it, straightening stretches too much


class Calibration:
    """A lens calibration, read from a file.

    Points are in shares of the stored frame, so any resolution of the same shape will do.

    Attributes:
        field: the view of the straightened picture that has no blank edge.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._read(read_entries(path))
        edge = np.linspace(0, 1, 17)
        left, top, right, bottom = (
            self.straightened(np.column_stack(np.broadcast_arrays(x, y)), _WIDEST * 3)
            for x, y in ((0, edge), (edge, 0), (1, edge), (edge, 1))
        )
        centre, reach = np.array(self.lens.centre), np.array(self.lens.focal) * _WIDEST
        low = np.maximum([left[:, 0].max(), top[:, 1].max()], centre - reach)
        high = np.minimum([right[:, 0].min(), bottom[:, 1].min()], centre + reach)
        self.field = crop_view(*low, *high)

    def check(self, frame: Frame) -> None:
        """Raise `SettingsError` if a frame has another aspect ratio than the calibrated one."""
        width, height = self._size
        if abs(math.log(frame.width / frame.height * height / width)) > 0.02:
            raise self._error(
                f"made for {width:g}x{height:g}, which has another shape than these"
                f" {frame.width}x{frame.height} frames; calibrate the camera in this mode"
            )

    def straightened(self, points: Matrix, farthest: float = math.inf) -> Matrix:
        """Undistort points (count, 2): say where a pinhole camera would see them."""
        lens = self.lens
        bent = (points - lens.centre) / lens.focal
        radius = np.hypot(*bent.T)[:, None] + 1e-12
        ideal = np.interp(radius, self._bent_radii, self._ideal_radii).clip(max=farthest)
        flat = bent * ideal / radius
        if not lens.fisheye:  # the tangential terms are small, so one correction is enough
            (x, y), (p1, p2), square = flat.T, lens.coefficients[2:4], ideal[:, 0] ** 2
            shift = [
                2 * p1 * x * y + p2 * (square + 2 * x * x),
                2 * p2 * x * y + p1 * (square + 2 * y * y),
            ]
            flat -= np.transpose(shift) * ideal / radius
        return np.asarray(flat * lens.focal + lens.centre)

    def _read(self, entries: dict[str, Any]) -> None:
        matrix = self._numbers(entries, _MATRIX_KEYS)
        coefficients = self._numbers(entries, _DIST_KEYS)
        # OpenCV's interactive calibration gives both sides in one entry.
        width = self._numbers(entries, ("image_width", "cameraResolution"))[0]
        height = self._numbers(entries, ("image_height", "cameraResolution"))[-1]
        flag, model = entries.get("fisheye_model"), entries.get("distortion_model")
        fisheye = str(flag).lower() in ("1", "true", "yes") or model in ("equidistant", "fisheye")
        if len(coefficients) == 4 and flag is None and model is None:
            raise self._error(
                "four coefficients may be a fisheye's or an ordinary lens's; add"
                " `fisheye_model: 1` or `fisheye_model: 0`"
            )
        numbers = np.concatenate([matrix, coefficients, [width, height]])
        is_valid = len(matrix) == 9 and np.isfinite(numbers).all()
        if not is_valid or min(*matrix[:5:4], width, height) <= 0:
            raise self._error("its camera matrix or size is not valid; calibrate again")
        if matrix[6:8].any():
            raise self._error("its camera matrix does not end in 0, 0, 1; write it row by row")
        if coefficients[4 if fisheye else 8 :].any():
            raise self._error(
                f"has more coefficients than {'4' if fisheye else '8'}; calibrate"
                " without the thin-prism and tilted models"
            )
        self._size = width, height
        k = np.append(coefficients, np.zeros(8))[:8]
        self._ideal_radii, self._bent_radii = _radial_curve(k, fisheye)
        self.lens = Lens(
            (matrix[0] / width, matrix[4] / height),
            ((matrix[2] + 0.5) / width, (matrix[5] + 0.5) / height),  # OpenCV counts from centres
            tuple(k),
            fisheye,
            float(self._ideal_radii[-1]),
        )

    def _error(self, cause: str) -> SettingsError:
        return SettingsError(f"{self._path}: {cause}")

    def _numbers(self, entries: dict[str, Any], keys: tuple[str, ...]) -> Matrix:
        for key in keys:
            try:
                if values := numbers_in(entries.get(key, [])):
                    return np.array(values)
            except ValueError as error:
                raise self._error(
                    f"{key} holds more than numbers; write it as a list, such as [1.5, 0, 2]"
                ) from error
        raise self._error(f"has no {keys[0]}; add it to the file")


def _radial_curve(k: Matrix, fisheye: bool) -> tuple[Matrix, Matrix]:
    """Ideal radii and where the lens puts them, as far out as the one grows with the other."""
    ideal = np.tan(np.linspace(0, math.radians(85), 2000))
    on_axis = np.column_stack([ideal, 0 * ideal, 1 + 0 * ideal])[:, None]
    still = np.zeros(3)
    if fisheye:
        bent = cv2.fisheye.projectPoints(on_axis, still, still, np.eye(3), k[:4])[0]
    else:
        bent = cv2.projectPoints(on_axis, still, still, np.eye(3), k * [1, 1, 0, 0, 1, 1, 1, 1])[0]
    radii = np.asarray(bent, np.float64).reshape(-1, 2)[:, 0]
    end = 1 + int(np.append(np.diff(radii) <= 0, True).argmax())
    return ideal[:end], radii[:end]
