"""A fixed camera on the palace, with a door of 1% of the frame, changing light, and passers-by."""

import cv2
import numpy as np
from PIL import Image

from tests.support import FLOWER, PALACE

HEIGHT, WIDTH = PALACE.shape[:2]
DOOR = 400, 300  # left and top, of 44 by 62 pixels


def view(is_open, random=None, door=DOOR, scene=PALACE):
    """With `random`, it has a colour cast, a shadow, a passer-by, noise and a shake."""
    picture, (left, top) = np.float32(scene), door
    if random:
        x, y = random.integers(WIDTH - 70), random.integers(150)
        picture[y : y + 60, x : x + 70] = random.uniform(0, 255, 3)
    part = picture[top : top + 62, left : left + 44]
    part[:] = cv2.resize(FLOWER, (44, 62)) if is_open else (150, 110, 80)
    if not is_open:
        part[28:34, 6:38] = 220
    if random:
        picture[:, : random.integers(WIDTH)] *= 0.7
        picture *= random.uniform(0.5, 1) * random.uniform(0.85, 1.15, 3)
        picture += 3 * random.standard_normal((HEIGHT, WIDTH, 1), np.float32)
        picture = np.roll(picture, random.integers(-4, 5, 2), (0, 1))
    return np.uint8(picture.clip(0, 255))


def write_pictures(folder, pictures):
    """`pictures` has a list for each label."""
    for label, own in pictures.items():
        (folder / label).mkdir(parents=True)
        for number, picture in enumerate(own):
            Image.fromarray(picture).save(folder / label / f"{number}.jpg", quality=90)
    return folder


def door_pictures(random, door=DOOR, count=5):
    return {
        label: [view(is_open, random, door) for _ in range(count)]
        for is_open, label in enumerate(["closed", "open"])
    }
