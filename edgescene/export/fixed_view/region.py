"""Where the states differ, in registered pictures of one view.

Each pair of pictures is compared cell by cell, in ways that a change of light hardly affects. A
cell scores well if the pictures of one state agree there, and every picture of the other differs
from them. Shadows and passers-by do not follow the labels, and so score badly.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from edgescene.core.arrays import Indices
from edgescene.export.fixed_view.alignment import Plane, blurred

Box = tuple[float, float, float, float]  # left, top, right and bottom, from 0 to 1

# All chosen on the tuning days and spaces of the `fixed-camera` benchmark, and on a webcam's year.
_CELL, _POOLING = 4, 0.9  # pixels, and a blur in cells
# For fine detail, coarse detail and colour: the contrast below which a difference counts for less.
_FLOORS = 0.08, 0.15, 0.04
_LEAST_SCORE = 0.2  # labels that are given at random seldom reach it
# Where this share of the cells also follows the labels, as with the weather, a spot needs more.
_WIDESPREAD, _LEAST_SCORE_THEN = 0.2, 0.38
_EXTENT, _RIVAL = 0.5, 0.85  # of the best score
_ALL_OVER = 0.25  # of the cells
_MARGIN = 0.05  # of the box's side, so that it holds the edges and bears a shift of the camera


class Found(NamedTuple):
    """The box that holds the difference, and other spots that differ nearly as much."""

    box: Box
    rivals: list[Box]


def find_region(pictures: Sequence[Plane], labels: Sequence[str]) -> Found | None:
    """Return where each two labels differ, or None if two differ nowhere or all over.

    `pictures` are the logarithms of RGB levels. Each label needs at least two.
    """
    distances = _distances(pictures)
    members = [np.flatnonzero(np.array(labels) == label) for label in dict.fromkeys(labels)]
    boxes, rivals = [], []
    for first, second in itertools.combinations(members, 2):
        # Either state may be the steady one: a space is free in one way, and taken in many.
        scores = np.maximum(*(_scores(distances, *p) for p in [(first, second), (second, first)]))
        extent = scores > _EXTENT * scores.max()
        least = _LEAST_SCORE_THEN if (scores > 0).mean() > _WIDESPREAD else _LEAST_SCORE
        if scores.max() < least or extent.mean() > _ALL_OVER:
            return None
        spots, count = ndimage.label(extent, np.ones((3, 3)))
        peaks = ndimage.maximum(scores, spots, range(1, count + 1))
        places = ndimage.find_objects(spots)
        best, *others = (at for at in np.argsort(peaks)[::-1] if peaks[at] >= _RIVAL * max(peaks))
        boxes.append(_box(places[best], scores.shape))
        rivals += [_box(places[at], scores.shape) for at in others]
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    box = min(lefts), min(tops), max(rights), max(bottoms)
    return Found(box, [rival for rival in dict.fromkeys(rivals) if not _overlap(rival, box)])


def _distances(pictures: Sequence[Plane]) -> NDArray[np.float32]:
    """(pictures, pictures, rows, columns): 0 where two are alike, and about 1 where unrelated."""
    bands = [_bands(picture) for picture in pictures]
    energies = [_pooled(each**2) for each in bands]
    distances = np.zeros((len(bands), len(bands), *energies[0].shape[:2]), np.float32)
    for i, j in itertools.combinations(range(len(bands)), 2):
        shares = _pooled((bands[i] - bands[j]) ** 2) / (
            energies[i] + energies[j] + np.square(_FLOORS)
        )
        distances[i, j] = distances[j, i] = blurred(np.sqrt(shares).mean(axis=2), _POOLING)
    return distances


def _bands(picture: Plane) -> Plane:
    """Band-passed, so that exposure and white balance drop out. Colour has two channels."""
    smooth, grey = blurred(picture, 0.8), picture.mean(axis=2)
    coarse = smooth - blurred(picture, 10)
    colour = coarse @ np.array([[1, 1], [0, -2], [-1, 1]], np.float32) / np.sqrt([6, 18], dtype="f")
    return np.dstack([smooth.mean(axis=2) - blurred(grey, 3), coarse.mean(axis=2), colour])


def _pooled(squares: Plane) -> Plane:
    cells = cv2.resize(squares, None, fx=1 / _CELL, fy=1 / _CELL, interpolation=cv2.INTER_AREA)
    return blurred(np.add.reduceat(cells, [0, 1, 2], axis=2), _POOLING)


def _scores(distances: NDArray[np.float32], steady: Indices, other: Indices) -> Plane:
    """The gap between the two labels' distances from the steady one, less the spread of both."""
    within = distances[np.ix_(steady, steady)].sum(axis=1) / (len(steady) - 1)
    between = distances[np.ix_(other, steady)].mean(axis=1)
    gap = between.mean(axis=0) - within.mean(axis=0)
    return np.asarray(gap - between.std(axis=0) - within.std(axis=0), np.float32)


def _box(place: tuple[slice, slice], shape: tuple[int, ...]) -> Box:
    starts, stops = np.array([(part.start, part.stop) for part in place]).T / shape
    margin = _MARGIN * (stops - starts)
    top, left, bottom, right = np.clip([*starts - margin, *stops + margin], 0, 1).round(3).tolist()
    return left, top, right, bottom


def _overlap(first: Box, second: Box) -> bool:
    return all(first[at] < second[at + 2] and second[at] < first[at + 2] for at in (0, 1))
