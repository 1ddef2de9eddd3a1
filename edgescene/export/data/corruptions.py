"""What a cheap camera does to a picture in poor conditions."""

import cv2
import numpy as np

from edgescene.core.arrays import Pixels


def dim(pixels: Pixels, exposure: float, noise: float, random: np.random.Generator) -> Pixels:
    """Scale the levels by `exposure`, and add Gaussian noise with a deviation of `noise` levels."""
    grain = random.standard_normal(pixels.shape, np.float32)
    return np.asarray(cv2.addWeighted(pixels, exposure, grain, noise, 0, dtype=cv2.CV_8U), np.uint8)


def motion_blur(pixels: Pixels, share: float, random: np.random.Generator) -> Pixels:
    """Smear along a line in any direction, as long as `share` of the picture's longer side."""
    length = max(share * max(pixels.shape[:2]), 1)
    angle, reach = random.uniform(0, np.pi), int(length / 2) + 1
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    line = (length / 2 + 0.5 - abs(along)).clip(0, 1) * (1 - abs(across)).clip(0, 1)
    return np.asarray(cv2.filter2D(pixels, -1, line / line.sum()), np.uint8)


def jpeg(pixels: Pixels, quality: int) -> Pixels:
    """Compress RGB pixels as a JPEG, and decode them again."""
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    _, saved = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR_RGB), np.uint8)
