"""A square daylight picture in other light: under lamps, at night, or in infrared."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Pixels

Random = np.random.Generator
_LUMA = np.array([0.299, 0.587, 0.114])
_LEVELS = np.arange(256) / 255
# Red, green and blue of sodium, tungsten, fluorescent and LED lamps, and of dusk.
LIGHTS = np.array([[1, 0.65, 0.25], [1, 0.8, 0.5], [0.85, 1, 0.6], [1, 1, 1], [0.55, 0.75, 1]])


def colour_cast(picture: Pixels, random: Random) -> Pixels:
    """A wrong white balance, with washed-out or heavy colours and another tone curve."""
    gains = LIGHTS[random.integers(len(LIGHTS))] ** random.uniform(0.3, 1.1)
    saturation = random.uniform(0.4, 1.3)
    mix = np.diag(gains * random.uniform(0.7, 1.3)) @ (
        saturation * np.eye(3) + (1 - saturation) * _LUMA
    )
    return gamma(np.asarray(cv2.transform(picture, mix), np.uint8), np.exp(random.normal(0, 0.3)))


def night(picture: Pixels, random: Random) -> Pixels:
    """A dark sky, pools of coloured light, and lamps. The picture must be upright."""
    side = len(picture)
    pools = np.exp(random.normal(-0.7, 0.55, (4, 4))).astype(np.float32)
    light = cv2.resize(pools, (side, side), interpolation=cv2.INTER_CUBIC)
    light = light * (1 - random.uniform(0.75, 1) * _sky(picture))
    tint = LIGHTS[random.integers(len(LIGHTS))] ** random.uniform(0.3, 1)
    lit = cv2.merge([light * float(each) for each in tint])
    dark = cv2.multiply(gamma(picture, random.uniform(1, 1.9)), lit, dtype=cv2.CV_8U)
    lamps = np.zeros_like(picture)
    # Anywhere, or lights low in a picture would come to mean that it is upside down.
    for x, y in random.integers(0, side, (random.choice([0, 3, 8, 30]), 2)):
        colour = 255 * (tint if random.random() < 0.7 else random.random(3) ** 0.5)
        cv2.circle(lamps, (x, y), int(random.exponential(side / 110)), colour.tolist(), -1)
    dark = cv2.add(cv2.scaleAdd(cv2.blur(lamps, (side // 14,) * 2), 2, dark), lamps)
    return np.asarray(dark, np.uint8)


def grey(picture: Pixels, random: Random) -> Pixels:
    """Black and white, or infrared: pale leaves, a lamp beside the lens, and stretched contrast."""
    if random.random() < 0.45:
        return as_rgb(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    leaves = np.array([-0.3, 0.8, -0.5]) * random.uniform(0, 2)
    plane = cv2.transform(picture, (random.dirichlet([3, 3, 2]) + leaves)[None])
    if random.random() < 0.5:
        beam = cv2.getGaussianKernel(len(plane), len(plane) * random.uniform(0.3, 0.7), cv2.CV_32F)
        plane = cv2.multiply(plane, beam * beam.T * (1.3 / beam.max() ** 2), dtype=cv2.CV_8U)
    if random.random() < 0.6:
        share = random.uniform(0.4, 1)
        plane = cv2.addWeighted(cv2.equalizeHist(plane), share, plane, 1 - share, 0)
    return as_rgb(plane)


def _sky(picture: Pixels) -> NDArray[np.float32]:
    """From 0 to 1: what is bright, not warm, and joined to the top edge by more of the same."""
    red, _, blue = cv2.split(cv2.resize(picture, (56, 56), interpolation=cv2.INTER_AREA))
    likely = (blue > 130) & (blue >= 0.95 * red) & (abs(cv2.Laplacian(blue, cv2.CV_16S)) < 45)
    mask = np.logical_and.accumulate(likely).astype(np.float32)
    return np.asarray(cv2.resize(cv2.blur(mask, (2, 2)), picture.shape[:2]), np.float32)


def gamma(picture: cv2.typing.MatLike, power: float) -> Pixels:
    """Raise the levels, as shares of white, to a power."""
    return np.asarray(cv2.LUT(picture, (255 * _LEVELS**power).round().astype(np.uint8)), np.uint8)


def as_rgb(plane: cv2.typing.MatLike) -> Pixels:
    """Repeat a grey plane in three channels."""
    return np.asarray(cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB), np.uint8)
