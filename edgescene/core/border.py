"""Detecting a plain border around a picture, and the simplest kind of one: letterbox bars."""

from typing import NamedTuple

from edgescene.core import _border
from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame
from edgescene.core.homography import crop_view

# These and the thresholds below were set by eye; tests/normalize/test_outline.py has the cases.
_LEAST_SHARE = 0.4  # of the frame's edge
_STEPS = (2, 32)  # levels: one finds dark content, and one passes over ringing
_TOO_NOISY_TO_TELL = 5  # levels of standard deviation
_LEAST_BAR = 0.01  # of the frame
_FAINTEST_PICTURE = 6  # levels away from a bar without noise


class Border(NamedTuple):
    """The plain part of a frame's edge."""

    level: float  # of the first plane's green or luma
    noise: float  # its standard deviation
    share: float  # of the frame's edge that has this level


def border_of(frame: Frame) -> Border | None:
    """Find a plain border that takes in two opposite corners. It costs microseconds."""
    found = _border.border(frame.planes[0])
    return found and Border(*found)


def may_hold_a_picture(frame: Frame, border: Border) -> bool:
    """Say quickly whether an outline is worth searching for. Most night scenes fail."""
    if border.share < _LEAST_SHARE:
        return False
    # The more of the border is plain, the less else it takes.
    enough = 0.3 if border.share > 0.8 else 0.55
    return border.noise > _TOO_NOISY_TO_TELL or any(
        _border.straightness(frame.planes[0], border.level, step + 5 * border.noise) > enough
        for step in _STEPS
    )


def inside_bars(frame: Frame, border: Border) -> Matrix | None:
    """Return the view between letterbox bars, as stored, or None if there are no such bars."""
    tolerance = _FAINTEST_PICTURE + 2 * border.noise
    left, top, right, bottom = _border.bars(frame.planes[0], border.level, tolerance)
    across, down = _pair(left, right, frame.width), _pair(top, bottom, frame.height)
    if across is None or down is None or not any(across + down):
        return None
    return crop_view(across[0], down[0], frame.width - across[1], frame.height - down[1])


def _pair(first: tuple[int, bool], second: tuple[int, bool], length: int) -> tuple[int, int] | None:
    """The widths of two opposite bars, or None if the plain parts there are no bars."""
    (narrow, straight), (wide, also_straight) = sorted([first, second])
    if narrow < _LEAST_BAR * length:
        return 0, 0
    if straight and also_straight and wide < 1.25 * narrow + 2:
        return first[0], second[0]
    # Where the scene is dark beside one bar, the other says how wide both are.
    return (narrow, narrow) if straight and not also_straight else None
