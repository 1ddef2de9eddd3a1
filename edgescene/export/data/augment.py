"""Copies of a picture in other light and at other angles, for the SVM to learn from."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.frame import Frame
from edgescene.core.homography import MIRROR, crop_view, full_frame_view, levelled, rolled, shape
from edgescene.export.data import corruptions, lighting
from edgescene.normalize.resample import rendered

Random = np.random.Generator
Copy = tuple[Frame, Matrix]
Kind = Callable[[Frame, Matrix, int, Random], Copy]


def copies_for(pictures: int) -> int:
    """Return how many copies each picture of a label with so many gets. The steps are by eye."""
    return 6 if pictures <= 20 else 3 if pictures <= 100 else 1


def augmented(
    frame: Frame, view: Matrix, size: int, count: int, is_fixed: bool, random: Random
) -> Iterator[Copy]:
    """Yield `count` copies of a view. The kinds take turns, and about half are mirrored.

    A fixed camera never rolls, and left and right may be what tells its states apart.
    """
    kinds = _OF_A_FIXED_VIEW if is_fixed else _KINDS
    first = random.integers(len(kinds))
    for index in range(count):
        seen = view @ MIRROR if random.random() < 0.5 and not is_fixed else view
        yield kinds[(first + index) % len(kinds)](frame, seen, size, random)


def _relit(*changes: Callable[[Pixels, Random], Pixels]) -> Kind:
    """Return a kind of copy that is framed a little differently, and then changed."""

    def copy(frame: Frame, view: Matrix, size: int, random: Random) -> Copy:
        left, top, right, bottom = random.uniform(0, 0.15, 4)
        pixels = rendered(frame, view @ crop_view(left, top, 1 - right, 1 - bottom), size, size)
        for change in changes:
            pixels = change(pixels, random)
        return _as_copy(pixels)

    return copy


def _rolled(frame: Frame, view: Matrix, size: int, random: Random) -> Copy:
    """As a rolled camera sees it, for when the roll goes unnoticed."""
    width, height = shape(frame, view)
    return frame, view @ rolled(random.uniform(0, 2 * np.pi), width / height)


def _rolled_and_levelled(frame: Frame, view: Matrix, size: int, random: Random) -> Copy:
    angle, (width, height) = random.uniform(0, 2 * np.pi), shape(frame, view)
    camera, all_of_it = _as_copy(rendered(frame, view @ rolled(-angle, width / height), size, size))
    return camera, all_of_it @ levelled(angle + random.normal(0, 0.1), 1)


def _smeared(pixels: Pixels, random: Random) -> Pixels:
    """As by motion, or by being squeezed in one direction and stretched back."""
    return corruptions.motion_blur(pixels, random.uniform(0.01, 0.06), random)


def _noisy(pixels: Pixels, random: Random) -> Pixels:
    """A small region is enlarged together with its noise, so the grain may be coarse."""
    side = round(len(pixels) * random.uniform(0.3, 1))
    small = np.asarray(cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA), np.uint8)
    noisy = corruptions.dim(small, random.uniform(0.4, 1), random.uniform(0, 14), random)
    return np.asarray(cv2.resize(noisy, pixels.shape[:2]), np.uint8)


def _as_copy(pixels: Pixels) -> Copy:
    frame = Frame.from_rgb(pixels)
    return frame, full_frame_view(frame)


_GREY, _CAST, _DUSK = _relit(lighting.grey), _relit(lighting.colour_cast), _relit(lighting.night)
_KINDS = (_GREY, _rolled, _CAST, _relit(_noisy, _smeared), _rolled_and_levelled, _DUSK)
_INFRARED = _relit(_noisy, lighting.grey)
_OF_A_FIXED_VIEW = (_INFRARED, _CAST, _GREY, _DUSK, _INFRARED, _relit(_noisy))
