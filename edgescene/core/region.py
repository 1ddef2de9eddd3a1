"""A region of a picture: four corners from 0 to 1, which may be given as a box."""

import numpy as np
from numpy.typing import ArrayLike


def checked_region(region: ArrayLike) -> tuple[float, ...]:
    """Return x and y of each corner, clockwise from the top left, or raise `ValueError`."""
    wrong_form = ValueError(
        "a region is four numbers (left, top, right, bottom), or eight numbers for its corners"
    )
    try:
        values = np.array(region, np.float64).squeeze()  # OpenCV's contours are 4 x 1 x 2
    except ValueError:
        raise wrong_form from None
    if values.shape in ((4,), (2, 2)):
        left, top, right, bottom = values.ravel()
        if left >= right or top >= bottom:
            raise ValueError(
                "a region's box is left, top, right, bottom, and not a corner and a size"
            )
        values = np.array([left, top, right, top, right, bottom, left, bottom])
    if values.shape not in ((8,), (4, 2)):
        raise wrong_form
    values = values.ravel()
    if not ((values >= 0) & (values <= 1)).all():
        raise ValueError("a region's numbers run from 0 to 1: divide pixels by the width or height")
    corners = values[::2] + 1j * values[1::2]
    sides = np.roll(corners, -1) - corners
    if (sides.conj() * np.roll(sides, -1)).imag.min() < 1e-6:
        raise ValueError("a region's corners go clockwise from the top left, with no dent")
    return tuple(values.tolist())


def region_area(region: ArrayLike) -> float:
    """Return the share of the picture that a region covers."""
    x, y = np.reshape(checked_region(region), (4, 2)).T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def region_text(region: ArrayLike) -> str:
    """Write a region as `--region` takes it, and as a box if it is one.

    >>> region_text([(0, 0.5), (0.25, 0.5), (0.25, 1), (0, 1)])
    '0,0.5,0.25,1'
    """
    corners = checked_region(region)
    is_box = corners[0:3:2] == corners[6:3:-2] and corners[1:6:4] == corners[3:8:4]
    return ",".join(f"{value:g}" for value in (corners[:2] + corners[4:6] if is_box else corners))
