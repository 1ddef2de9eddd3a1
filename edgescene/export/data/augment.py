"""Rolled and distorted copies of a picture, for the SVM to learn from."""

from collections.abc import Iterator

import numpy as np

from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.frame import Frame
from edgescene.core.homography import MIRROR, crop_view, full_frame_view, levelled, rolled, shape
from edgescene.export.data import corruptions
from edgescene.normalize.resample import rendered

Random = np.random.Generator
Copy = tuple[Frame, Matrix]


def copies_for(pictures: int) -> int:
    """Return how many copies each picture of a label with so many gets. The steps are by eye."""
    return 6 if pictures <= 20 else 3 if pictures <= 100 else 1


def augmented(frame: Frame, view: Matrix, size: int, count: int, random: Random) -> Iterator[Copy]:
    """Yield `count` copies of a view. The kinds take turns, and about half are mirrored."""
    first = random.integers(len(_KINDS))
    for index in range(count):
        kind = _KINDS[(first + index) % len(_KINDS)]
        yield kind(frame, view @ MIRROR if random.random() < 0.5 else view, size, random)


def _cropped(frame: Frame, view: Matrix, size: int, random: Random) -> Copy:
    left, top, right, bottom = random.uniform(0, 0.15, 4)
    return frame, view @ crop_view(left, top, 1 - right, 1 - bottom)


def _rolled(frame: Frame, view: Matrix, size: int, random: Random) -> Copy:
    """As a rolled camera sees it, for when the roll goes unnoticed."""
    width, height = shape(frame, view)
    return frame, view @ rolled(random.uniform(0, 2 * np.pi), width / height)


def _rolled_and_levelled(frame: Frame, view: Matrix, size: int, random: Random) -> Copy:
    angle, (width, height) = random.uniform(0, 2 * np.pi), shape(frame, view)
    camera, all_of_it = _as_copy(rendered(frame, view @ rolled(-angle, width / height), size, size))
    return camera, all_of_it @ levelled(angle + random.normal(0, 0.1), 1)


def _smeared(frame: Frame, view: Matrix, size: int, random: Random) -> Copy:
    """What is left of a picture that was squeezed in one direction and has been stretched back."""
    pixels = rendered(frame, view, size, size)
    return _as_copy(corruptions.motion_blur(pixels, random.uniform(0.015, 0.06), random))


def _noisy(frame: Frame, view: Matrix, size: int, random: Random) -> Copy:
    pixels = corruptions.dim(rendered(frame, view, size, size), random.uniform(0.4, 1), 14, random)
    return _as_copy(corruptions.motion_blur(pixels, random.uniform(0, 0.03), random))


def _as_copy(pixels: Pixels) -> Copy:
    frame = Frame.from_rgb(pixels)
    return frame, full_frame_view(frame)


_KINDS = (_smeared, _rolled, _cropped, _noisy, _rolled_and_levelled, _cropped)
