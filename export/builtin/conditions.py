"""A daylight photograph as a camera might have seen the place: in snow, blurred, with text."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Pixels
from edgescene.export.data import corruptions
from edgescene.export.data.lighting import LIGHTS, Random, as_rgb, gamma


def bright_ground(picture: Pixels, random: Random) -> Pixels:
    """Glare below and shade above, as with snow in a wood. The picture must be upright.

    In most photographs the bright side is up, and the roll must not be read from that alone.
    """
    side = len(picture)
    depth = (
        np.linspace(0, 1, 5)[:, None] + random.normal(0, 0.1, (5, 5)) - random.uniform(0.3, 0.65)
    )
    ground = np.clip(0.5 + 6 * cv2.resize(depth.astype(np.float32), (side, side)), 0, 1)
    pale = as_rgb(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))
    glare = gamma(cv2.addWeighted(pale, 1.1, picture, 0.3, 0), random.uniform(0.2, 0.5))
    if random.random() < 0.7:  # deep snow is as smooth as the sky, and often as blue
        snow = cv2.blur(pale, (side // 20,) * 2)
        tint = LIGHTS[-1] ** random.uniform(0, 0.35)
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
    tint = LIGHTS[-1] ** random.uniform(0, 0.3)
    white = cv2.convertScaleAbs(cv2.merge([level * float(each) for each in tint]))
    pale = random.uniform(0.1, 0.7)
    bare = cv2.addWeighted(picture, 0.9 - pale, as_rgb(picture[..., 1].copy()), 0.8 * pale, 0)
    return np.asarray(cv2.blendLinear(white, bare, cover, 1 - cover), np.uint8)


def burnt_in_text(picture: Pixels, random: Random) -> Pixels:
    """A clock, a camera's name or a caption."""
    side, letters = len(picture), random.choice([*"0123456789ACDEHILMNORSTaeinorst:-    "], 30)
    text, size = "".join(letters[: random.integers(6, 30)]), side * random.uniform(0.0012, 0.0026)
    x, y = side * random.uniform(0, 0.5), side * random.choice([0.07, 0.8, 0.88, 0.96])
    written, ink = picture.copy(), (255, 255, int(random.choice([0, 255, 255])))
    cv2.putText(written, text, (int(x), int(y)), cv2.FONT_HERSHEY_SIMPLEX, size, ink)
    return written


def other_sharpness(picture: Pixels, random: Random) -> Pixels:
    """Soften or sharpen, since each data set has a resolution and labels of its own."""
    soft = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.6, 1.3))
    share = float(random.choice([1, 1, -0.8, -1.6]))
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
