"""Registering pictures from one camera, whose light changes and whose mount may shake."""

from contextlib import suppress

import cv2
import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float32]  # (height, width), or with three channels

_LARGEST_SHIFT = 0.05  # of the longer side
_TILES = 6  # along each side
_AGREEING = 0.35  # the correlation of two tiles that show the same
_SHARED = 0.4  # of the tiles with texture; a bonnet, a caption or a lens's rim covers fewer
_NOISE = 0.02  # in the logarithm of brightness
_CRITERIA = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-3


def blurred(plane: Plane, sigma: float) -> Plane:
    """Return a Gaussian blur."""
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma), np.float32)


def texture(logarithm: Plane) -> Plane:
    """Return the fine detail of a log picture at even contrast, which light hardly changes."""
    grey = logarithm.mean(axis=2)
    detail = blurred(grey, 0.8) - blurred(grey, 3)
    return np.asarray(detail / np.sqrt(blurred(detail**2, 4) + _NOISE**2), np.float32)


def register(reference: Plane, other: Plane) -> Plane | None:
    """Return the 2x3 warp from one texture to another, or None if they show different views."""
    reach = round(_LARGEST_SHIFT * max(reference.shape))
    padded = cv2.copyMakeBorder(other, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    x, y = cv2.minMaxLoc(cv2.matchTemplate(padded, reference, cv2.TM_CCORR))[3]
    warp = np.array([[1, 0, x - reach], [0, 1, y - reach]], np.float32)
    with suppress(cv2.error):  # it does not converge for unrelated pictures
        warp[:] = cv2.findTransformECC(reference, other, warp.copy(), cv2.MOTION_AFFINE, _CRITERIA)[
            1
        ]
    return warp if agreement(reference, warped(other, warp)) >= _SHARED else None


def warped(plane: Plane, warp: Plane) -> Plane:
    """Return a picture as it lies in the reference."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = plane.shape[1], plane.shape[0]
    moved = cv2.warpAffine(plane, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.float32)


def agreement(first: Plane, second: Plane) -> float:
    """Return the share of tiles in which two textures correlate, of those where both have any."""
    both, own, other = (
        cv2.resize(product, (_TILES, _TILES), interpolation=cv2.INTER_AREA)
        for product in (first * second, first**2, second**2)
    )
    textured = np.minimum(own, other) > 0.05
    agreeing = textured & (both > _AGREEING * np.sqrt(own * other))
    return float(agreeing.sum() / max(int(textured.sum()), _TILES**2 / 3))
