"""The distortions of `evaluate --distort`. docs/evaluation.md defines each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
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
_NOISE = 0.1  # of full scale
LONGEST_SIDE = 640  # a shear can make the canvas ten times as wide
_HALF_PIXEL = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV counts from pixel centres


class Distorted(NamedTuple):
    """A distorted picture, and its true inverse."""

    pixels: Pixels
    true_view: Matrix  # in which the original, or what is left of it, is seen again


def affine(pixels: Pixels, random: Random, *, severity: float = 1) -> Distorted:
    """Shear, scale and turn a picture at random, on a black canvas."""
    while True:
        shear_x, shear_y = severity * random.uniform(-4, 4, 2)
        drawn = random.uniform(-2, 2, 2)
        scales = np.where(drawn < 2 * (severity - 1), -1, 1) * abs(drawn) ** severity
        linear = np.array([[1, shear_x], [shear_y, 1]]) @ np.diag(scales)
        if abs(np.linalg.det(linear)) >= _LEAST_DETERMINANT:
            corners = CORNERS * pixels.shape[1::-1] @ linear.T
            return _on_canvas(pixels, corners, _angle(random, severity))


def projective(pixels: Pixels, random: Random, *, severity: float = 1) -> Distorted:
    """Move each corner by up to 30% of the side and turn the result, on a black canvas."""
    while True:
        corners = (CORNERS + severity * random.uniform(-0.3, 0.3, (4, 2))) * pixels.shape[1::-1]
        if cv2.isContourConvex(corners.astype(np.float32)):
            return _on_canvas(pixels, corners, _angle(random, severity))


def crop(pixels: Pixels, random: Random, share: float = 0.2, *, severity: float = 1) -> Distorted:
    """Blank this share from a random side, and then apply `affine`."""
    pixels = pixels.copy()
    turned = np.rot90(pixels, int(random.integers(4)))
    turned[: round(share * len(turned))] = 0
    return affine(pixels, random, severity=severity)


def noise(
    pixels: Pixels, random: Random, deviation: float = _NOISE, *, severity: float = 1
) -> Distorted:
    """Apply `affine` and add Gaussian noise."""
    canvas, true_view = affine(pixels, random, severity=severity)
    return Distorted(_noisy(canvas, deviation, random), true_view)


def roll(pixels: Pixels, random: Random, *, severity: float = 1) -> Distorted:
    """Turn a picture by any angle, and keep its central 70%."""
    return _central(pixels, _angle(random, severity))


def _in_place(change: Callable[[Pixels, Random, float], Pixels]) -> Callable[..., Distorted]:
    return lambda pixels, random, severity=1: Distorted(
        change(pixels, random, severity), crop_view(0, 0, *pixels.shape[1::-1])
    )


# Each takes pixels, a random generator and perhaps `severity=`.
DISTORTIONS: dict[str, Callable[..., Distorted]] = {
    "affine": affine,
    "projective": projective,
    "crop": crop,
    "noise": noise,
    "roll": roll,
    "centre": lambda pixels, _, severity=1: _central(pixels, 0),
    "dim": _in_place(lambda pixels, random, by: corruptions.dim(pixels, 0.25**by, 5 * by, random)),
    "blur": _in_place(lambda pixels, random, by: corruptions.motion_blur(pixels, by / 25, random)),
    "jpeg": _in_place(lambda pixels, _, by: corruptions.jpeg(pixels, round(100 * 0.1**by))),
}


@dataclass(frozen=True)
class Distortion:
    """What is done to the pictures of an evaluation. A wrong value raises `ValueError`.

    Attributes:
        severity: from 0 to 1, which is the kind's full strength.
        noise: the deviation of the noise that is added last, as a share of full scale. Unless it
            is given, only the kind `noise` has any.

    >>> str(Distortion("affine", 0.25, 0.02))
    'affine, severity 0.25, noise 0.02'
    """

    kind: str | None
    severity: float = 1
    noise: float | None = None

    def __post_init__(self) -> None:
        if (kind := self.kind) is not None and kind not in DISTORTIONS:
            raise ValueError(f"no distortion is called {kind!r}; {nearest(str(kind), DISTORTIONS)}")
        for name, value in {"severity": self.severity, "noise": self.deviation}.items():
            if not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {value}")

    def __str__(self) -> str:
        severity = self.kind and self.severity != 1 and f"severity {self.severity}"
        noise = self.noise is not None and f"noise {self.noise}"
        return ", ".join(part for part in (self.kind, severity, noise) if part)

    @property
    def deviation(self) -> float:
        """That of the noise."""
        return _NOISE * (self.kind == "noise") if self.noise is None else self.noise

    @property
    def transform(self) -> Transform | None:
        """The same for a featurizer, whose cache goes by its name. None if nothing is done."""

        def apply(frame: Frame, random: Random) -> Frame:
            pixels = upright_pixels(frame, LONGEST_SIDE)
            if self.kind:
                change = DISTORTIONS["affine" if self.kind == "noise" else self.kind]
                pixels = change(pixels, random, severity=self.severity).pixels
            if self.deviation:
                pixels = _noisy(pixels, self.deviation, random)
            return Frame.from_rgb(pixels)

        return Transform(str(self), apply) if self.kind or self.deviation else None


def distortion(kind: str | None) -> Transform | None:
    """Return a distortion at full strength, for a featurizer."""
    return Distortion(kind).transform


def _noisy(pixels: Pixels, deviation: float, random: Random) -> Pixels:
    """A grey picture gets grey noise, which is harder."""
    if (pixels == pixels[..., :1]).all():
        grey = corruptions.dim(pixels[..., 0], 1, 255 * deviation, random)
        return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8)
    return corruptions.dim(pixels, 1, 255 * deviation, random)


def _angle(random: Random, severity: float) -> float:
    return severity * math.remainder(random.uniform(0, math.tau), math.tau)


def _on_canvas(pixels: Pixels, corners: Matrix, angle: float) -> Distorted:
    """Move the picture's corners there, turn it, and fit a black canvas to it."""
    corners = corners @ rotation(angle).T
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
