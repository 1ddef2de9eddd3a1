"""Grey and distorted pictures that the tests of several folders share."""

import cv2
import numpy as np

from edgescene.core.homography import homography_from_corners
from edgescene.features.grey import grey_square
from tests.support import FLOWER, PALACE

GREYS = [grey_square(PALACE), grey_square(FLOWER)]

TRUE = homography_from_corners([(90, 40), (600, 10), (560, 460), (20, 400)])


def on_border(picture, level=0, view=TRUE):
    matrix = view @ np.diag([1 / picture.shape[1], 1 / picture.shape[0], 1])
    return cv2.warpPerspective(picture, matrix, (640, 480), borderValue=(level,) * 3)


def distorted(picture, random):
    """Any turn, shear, scale and mirror, on a black canvas that holds it all."""
    while True:
        linear = random.uniform(-2, 2, (2, 2))
        if np.linalg.svd(linear)[1].min() > 0.7:
            break
    height, width = picture.shape[:2]
    corners = linear @ np.array([[0, width, 0, width], [0, 0, height, height]])
    size = np.ceil(np.ptp(corners, axis=1)).astype(int) + 40
    return cv2.warpAffine(picture, np.column_stack([linear, 20 - corners.min(axis=1)]), size)


def moments(grey, matrix):
    """A function for the mean of x^p y^q after the matrix, summed directly over the pixels."""
    rows, columns = np.indices(grey.shape).reshape(2, -1) + 0.5
    x, y, _ = matrix @ np.stack([columns, rows, np.ones_like(rows)])
    return lambda p, q: np.average(x**p * y**q, weights=grey.ravel())
