"""A daylight photograph as a camera might have seen the place: at night, in infrared, with text."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Pixels
from edgescene.export.data import corruptions

Random = np.random.Generator
_LUMA = np.array([0.299, 0.587, 0.114])
_LEVELS = np.arange(256) / 255
# Red, green and blue of sodium, tungsten, fluorescent and LED lamps, and of dusk.
_LIGHTS = np.array([[1, 0.65, 0.25], [1, 0.8, 0.5], [0.85, 1, 0.6], [1, 1, 1], [0.55, 0.75, 1]])


def colour_cast(picture: Pixels, random: Random) -> Pixels:
    """A wrong white balance, with washed-out or heavy colours and another tone curve."""
    gains = _LIGHTS[random.integers(len(_LIGHTS))] ** random.uniform(0.3, 1.1)
    saturation = random.uniform(0.4, 1.3)
    mix = np.diag(gains * random.uniform(0.7, 1.3)) @ (
        saturation * np.eye(3) + (1 - saturation) * _LUMA
    )
    return _gamma(np.asarray(cv2.transform(picture, mix), np.uint8), np.exp(random.normal(0, 0.3)))


def night(picture: Pixels, random: Random) -> Pixels:
    """A dark sky, pools of coloured light, and lamps. The picture must be upright."""
    side = len(picture)
    pools = np.exp(random.normal(-0.7, 0.55, (4, 4))).astype(np.float32)
    light = cv2.resize(pools, (side, side), interpolation=cv2.INTER_CUBIC)
    light *= 1 - random.uniform(0.75, 1) * _sky(picture)
    tint = _LIGHTS[random.integers(len(_LIGHTS))] ** random.uniform(0.3, 1)
    lit = cv2.merge([light * float(each) for each in tint])
    dark = cv2.multiply(_gamma(picture, random.uniform(1, 1.9)), lit, dtype=cv2.CV_8U)
    lamps = np.zeros_like(picture)
    # Anywhere, or lights low in a picture would come to mean that it is upside down.
    for x, y in random.integers(0, side, (random.choice([0, 3, 8, 30]), 2)):
        colour = 255 * (tint if random.random() < 0.7 else random.random(3) ** 0.5)
        cv2.circle(lamps, (x, y), int(random.exponential(side / 110)), colour.tolist(), -1)
    dark = cv2.add(cv2.scaleAdd(cv2.blur(lamps, (side // 14,) * 2), 2, dark), lamps)
    return np.asarray(dark, np.uint8)


def bright_ground(picture: Pixels, random: Random) -> Pixels:
    """Glare below and shade above, as with snow in a wood. The picture must be upright.

    In most photographs the bright side is up, and the roll must not be read from that alone.
    """
    side = len(picture)
    depth = (
        np.linspace(0, 1, 5)[:, None] + random.normal(0, 0.1, (5, 5)) - random.uniform(0.3, 0.65)
    )
    ground = np.clip(0.5 + 6 * cv2.resize(depth.astype(np.float32), (side, side)), 0, 1)
    pale = _three(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    glare = _gamma(cv2.addWeighted(pale, 1.1, picture, 0.3, 0), random.uniform(0.2, 0.5))
    if random.random() < 0.7:  # deep snow is as smooth as the sky, and often as blue
        snow = cv2.blur(pale, (side // 20,) * 2)
        tint = _LIGHTS[-1] ** random.uniform(0, 0.35)
        levels = np.column_stack([np.diag(tint) * 0.3, tint * random.uniform(125, 215)])
        glare = np.asarray(cv2.transform(snow, levels), np.uint8)
    shade = cv2.convertScaleAbs(picture, alpha=random.uniform(0.45, 0.9))
    return np.asarray(cv2.blendLinear(glare, shade, ground, 1 - ground), np.uint8)


def snow(picture: Pixels, random: Random) -> Pixels:
    """Lying snow, with an edge as crisp as a skyline's. The picture must be upright."""
    side = len(picture)

    def noise(cells: int) -> NDArray[np.float32]:
        coarse = random.standard_normal((cells + cells // 2, cells), np.float32)
        return np.asarray(cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC))

    light = cv2.blur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (3, 3)).astype(np.float32)
    light = (light - light.mean()) / (light.std() + 1)
    # Dark upright things, such as trunks, stand out of it, and it lies in flecks on what is light.
    depth = np.linspace(0, 1, side, dtype=np.float32)[:, None] - random.uniform(0.25, 0.6)
    depth = depth + random.uniform(0.1, 0.4) * cv2.blur(light, (7, side // 2))
    depth += random.uniform(0.04, 0.16) * light + 0.06 * noise(4) + 0.025 * noise(24)
    cover = np.clip(0.5 + 30 * depth, 0, 1)
    level = random.uniform(150, 235) + 7 * noise(4) + 3 * noise(18) + 3 * light
    tint = _LIGHTS[-1] ** random.uniform(0, 0.3)
    white = cv2.convertScaleAbs(cv2.merge([level * float(each) for each in tint]))
    pale = random.uniform(0.1, 0.7)
    bare = cv2.addWeighted(picture, 0.9 - pale, _three(picture[..., 1].copy()), 0.8 * pale, 0)
    return np.asarray(cv2.blendLinear(white, bare, cover, 1 - cover), np.uint8)


def grey(picture: Pixels, random: Random) -> Pixels:
    """Black and white, or infrared: pale leaves, a lamp beside the lens, and stretched contrast."""
    if random.random() < 0.45:
        return _three(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    leaves = np.array([-0.3, 0.8, -0.5]) * random.uniform(0, 2)
    plane = cv2.transform(picture, (random.dirichlet([3, 3, 2]) + leaves)[None])
    if random.random() < 0.5:
        beam = cv2.getGaussianKernel(len(plane), len(plane) * random.uniform(0.3, 0.7), cv2.CV_32F)
        plane = cv2.multiply(plane, beam * beam.T * (1.3 / beam.max() ** 2), dtype=cv2.CV_8U)
    if random.random() < 0.6:
        share = random.uniform(0.4, 1)
        plane = cv2.addWeighted(cv2.equalizeHist(plane), share, plane, 1 - share, 0)
    return _three(plane)


def burnt_in_text(picture: Pixels, random: Random) -> Pixels:
    """A clock, a camera's name or a caption."""
    side, letters = len(picture), random.choice([*"0123456789ACDEHILMNORSTaeinorst:-    "], 30)
    text, size = "".join(letters[: random.integers(6, 30)]), side * random.uniform(0.0012, 0.0026)
    corner = side * random.uniform(0, 0.5), side * random.choice([0.07, 0.8, 0.88, 0.96])
    written, ink = picture.copy(), (255, 255, int(random.choice([0, 255, 255])))
    cv2.putText(written, text, [*map(int, corner)], cv2.FONT_HERSHEY_SIMPLEX, size, ink)
    return written


def other_sharpness(picture: Pixels, random: Random) -> Pixels:
    """Soften or sharpen, since each data set has a resolution and labels of its own."""
    soft = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.6, 1.3))
    share = random.choice([1, 1, -0.8, -1.6])
    return np.asarray(cv2.addWeighted(soft, share, picture, 1 - share, 0), np.uint8)


def damaged(picture: Pixels, random: Random) -> Pixels:
    """Motion blur or heavy compression."""
    if random.random() < 0.5:
        return corruptions.motion_blur(picture, random.uniform(0.015, 0.055), random)
    return corruptions.jpeg(picture, int(random.integers(6, 25)))


def underexposed(picture: Pixels, random: Random) -> Pixels:
    """Little light, and so sensor noise."""
    exposure = random.uniform(0.15, 0.8) if picture[::8, ::8].mean() > 60 else 1
    return corruptions.dim(picture, exposure, random.uniform(0.5, 4.5), random)


def _sky(picture: Pixels) -> NDArray[np.float32]:
    """From 0 to 1: what is bright, not warm, and joined to the top edge by more of the same."""
    red, _, blue = cv2.split(cv2.resize(picture, (56, 56), interpolation=cv2.INTER_AREA))
    likely = (blue > 130) & (blue >= 0.95 * red) & (abs(cv2.Laplacian(blue, cv2.CV_16S)) < 45)
    mask = np.logical_and.accumulate(likely).astype(np.float32)
    return np.asarray(cv2.resize(cv2.blur(mask, (2, 2)), picture.shape[:2]), np.float32)


def _gamma(picture: cv2.typing.MatLike, power: float) -> Pixels:
    return np.asarray(cv2.LUT(picture, (255 * _LEVELS**power).round().astype(np.uint8)), np.uint8)


def _three(plane: cv2.typing.MatLike) -> Pixels:
    return np.asarray(cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB), np.uint8)
