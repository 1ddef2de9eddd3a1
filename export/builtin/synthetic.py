"""Pictures made from others, of kinds that the data sets lack: parts, faces and documents."""

import string

import cv2
import numpy as np

from edgescene.core.arrays import Pixels

_FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_COMPLEX)


def part(picture: Pixels, least: float, most: float, random: np.random.Generator) -> Pixels:
    """Cut out a square of between those shares of the shorter side, with sides up to 1.5 longer."""
    shape = np.array(picture.shape[:2])
    side = shape.min() * random.uniform(least, most)
    height, width = (side * random.uniform(1, 1.5, 2)).astype(int)
    top, left = random.integers(0, shape - (height, width))
    return picture[top : top + height, left : left + width]


def face(portrait: Pixels, random: np.random.Generator) -> Pixels:
    """Give a grey portrait a skin tone and a margin, as a webcam would show it."""
    tone = np.array([1.2, 0.95, 0.8]) ** random.uniform(0.3, 1.6) * random.uniform(0.7, 1.1)
    top, left, right = random.integers(0, [25, 50, 50])
    framed = np.pad(portrait, [(top, 0), (left, right), (0, 0)], "edge")
    return np.asarray(cv2.transform(framed, np.diag(tone)), np.uint8)


def document(background: Pixels, random: np.random.Generator) -> Pixels:
    """Lay a page or a screen of random words over most of a picture."""
    paper, ink = random.uniform(190, 255) - random.uniform(0, 20, 3), random.uniform(0, 80, 3)
    if random.random() < 0.3:
        paper, ink = ink, paper
    page = np.full((640, 640, 3), paper, np.uint8)
    size, font = random.uniform(0.4, 1.5), int(random.choice(_FONTS))
    letters = [*string.ascii_lowercase, *"aeeiot", *" " * 7]
    for y in range(60, 610, int(size * random.uniform(28, 50))):
        line = "".join(random.choice(letters, int(random.uniform(12, 36) / size))).capitalize()
        if random.random() < 0.85:
            cv2.putText(page, line, (40, y), font, size, ink.tolist(), 1, cv2.LINE_AA)
    corners = np.array([[0, 0], [640, 0], [640, 640], [0, 640]], np.float32)
    moved = (corners + random.normal(0, 50, (4, 2)) * (random.random() < 0.7)).astype(np.float32)
    picture = cv2.resize(background, (640, 640))
    placed = cv2.getPerspectiveTransform(corners, moved)
    cv2.warpPerspective(page, placed, (640, 640), picture, borderMode=cv2.BORDER_TRANSPARENT)
    return np.asarray(picture, np.uint8)
