"""The distortions of `evaluate --distort`. docs/evaluation.md defines each."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.frame import Frame
from edgescene.core.homography import (
    CORNERS,
    crop_view,
    homography_from_corners,
    rolled,
    transform_points,
)
from edgescene.export.data import corruptions
from edgescene.export.data.extraction import Transform
from edgescene.normalize.published.moments import rotation
from edgescene.normalize.resample import upright_pixels
from edgescene.util.suggest import nearest

Random = np.random.Generator
_LEAST_DETERMINANT = 0.3  # by eye: a flatter picture is little more than a line
LONGEST_SIDE = 640  # a shear can make the canvas ten times as wide
_HALF_PIXEL = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV counts from pixel centres


class Distorted(NamedTuple):
    """A distorted picture, and its true inverse."""

    pixels: Pixels
    true_view: Matrix  # in which the original, or what is left of it, is seen again


def affine(pixels: Pixels, random: Random) -> Distorted:
    """Shear, scale and turn a picture at random, on a black canvas."""
    while True:
        shear_x, shear_y = random.uniform(-4, 4, 2)
        linear = np.array([[1, shear_x], [shear_y, 1]]) @ np.diag(random.uniform(-2, 2, 2))
        if abs(np.linalg.det(linear)) >= _LEAST_DETERMINANT:
            return _on_canvas(pixels, CORNERS * pixels.shape[1::-1] @ linear.T, random)


def projective(pixels: Pixels, random: Random) -> Distorted:
    """Move each corner by up to 30% of the side and turn the result, on a black canvas."""
    while True:
        corners = (CORNERS + random.uniform(-0.3, 0.3, (4, 2))) * pixels.shape[1::-1]
        if cv2.isContourConvex(corners.astype(np.float32)):
            return _on_canvas(pixels, corners, random)


def crop(pixels: Pixels, random: Random, share: float = 0.2) -> Distorted:
    """Blank this share from a random side, and then apply `affine`."""
    pixels = pixels.copy()
    turned = np.rot90(pixels, int(random.integers(4)))
    turned[: round(share * len(turned))] = 0
    return affine(pixels, random)


def noise(pixels: Pixels, random: Random, deviation: float = 0.1) -> Distorted:
    """Apply `affine` and add Gaussian noise: to a grey picture grey noise, which is harder."""
    canvas, true_view = affine(pixels, random)
    if (pixels == pixels[..., :1]).all():
        grey = corruptions.dim(canvas[..., 0], 1, 255 * deviation, random)
        return Distorted(np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8), true_view)
    return Distorted(corruptions.dim(canvas, 1, 255 * deviation, random), true_view)


def _in_place(change: Callable[[Pixels, Random], Pixels]) -> Callable[[Pixels, Random], Distorted]:
    return lambda pixels, random: Distorted(
        change(pixels, random), crop_view(0, 0, *pixels.shape[1::-1])
    )


DISTORTIONS: dict[str, Callable[[Pixels, Random], Distorted]] = {
    "affine": affine,
    "projective": projective,
    "crop": crop,
    "noise": noise,
    "roll": lambda pixels, random: _central(pixels, random.uniform(0, 2 * np.pi)),
    "centre": lambda pixels, _: _central(pixels, 0),
    "dim": _in_place(lambda pixels, random: corruptions.dim(pixels, 0.25, 5, random)),
    "blur": _in_place(lambda pixels, random: corruptions.motion_blur(pixels, 0.04, random)),
    "jpeg": _in_place(lambda pixels, _: corruptions.jpeg(pixels, 10)),
}


def distortion(name: str | None) -> Transform | None:
    """Return the named distortion for a featurizer, or raise `ValueError`."""
    if name is None:
        return None
    if name not in DISTORTIONS:
        raise ValueError(f"no distortion is called {name!r}; {nearest(str(name), DISTORTIONS)}")

    def apply(frame: Frame, random: Random) -> Frame:
        distorted = DISTORTIONS[name](upright_pixels(frame, LONGEST_SIDE), random)
        return Frame.from_rgb(distorted.pixels)

    return Transform(name, apply)


def _on_canvas(pixels: Pixels, corners: Matrix, random: Random) -> Distorted:
    """Move the picture's corners there, turn it by any angle, and fit a black canvas to it."""
    corners = corners @ rotation(random.uniform(0, 2 * np.pi)).T
    corners -= corners.min(axis=0)
    true_view = homography_from_corners(corners)
    to_picture = crop_view(0, 0, *pixels.shape[1::-1]) @ np.linalg.inv(true_view)
    width, height = np.ceil(corners.max(axis=0)).astype(int)
    return Distorted(_warped(pixels, to_picture, width, height), true_view)


def _central(pixels: Pixels, angle: float) -> Distorted:
    height, width = pixels.shape[:2]
    side = max(round(0.7 * min(width, height)), 1)
    view = crop_view(0, 0, width, height) @ rolled(angle, width / height)
    corners = transform_points(np.linalg.inv(view) @ crop_view(0, 0, width, height), CORNERS)
    turned = _warped(pixels, view @ np.diag([1 / side, 1 / side, 1]), side, side)
    return Distorted(turned, homography_from_corners(corners * side))


def _warped(pixels: Pixels, to_picture: Matrix, width: int, height: int) -> Pixels:
    matrix = np.linalg.inv(_HALF_PIXEL) @ to_picture @ _HALF_PIXEL
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(pixels, matrix, (width, height), flags=flags), np.uint8)
