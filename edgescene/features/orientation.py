"""Turning a normalizer's views upright, by the roll that a network estimates.

A roll vector is the complex number cos + i sin of the scene's clockwise turn, times the confidence
in it. Such vectors can be averaged, where angles cannot.
"""

import cmath
import math

import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame
from edgescene.core.homography import QUARTER_TURNS, axes, full_frame_view, levelled, shape
from edgescene.features.network import Network, NetworkOutput
from edgescene.normalize.methods import Candidates, Use

# The network is trained to ignore a smaller roll, so turning that back would gain nothing.
LEAST_ROLL = math.radians(25)
# Confidences in a roll, chosen on the tuning part of Places365, upright and turned by any angle.
# An upright picture that is misjudged is nearly always out by whole quarters, so those need more.
_WORTH_LEVELLING, _WORTH_A_QUARTER_TURN, _SURELY_UPRIGHT = 0.4, 0.8, 0.9
_QUARTER_TOLERANCE = math.radians(8)

Oriented = tuple[Matrix, list[NetworkOutput]]


def orient(frame: Frame, candidates: Candidates, network: Network, roll: float | None) -> Oriented:
    """Return the views to take features from, and the network's output for each.

    The last view is the one most likely to be upright. `roll` is in radians, if it is known.
    """
    views, use = candidates
    if use is Use.LEVEL:
        return _level(frame, views, network, roll)
    if use is Use.CHOOSE:
        return _choose_upright(frame, views, network)
    return views, list(network.run(frame, views))


def mean_roll(frame: Frame, views: Matrix, outputs: list[NetworkOutput]) -> complex:
    """Return the mean of the views' roll vectors, in the frame."""
    upright, total = full_frame_view(frame), 0j
    for index, output in enumerate(outputs):
        total += _roll_in(frame, upright, views[index], output.roll_vector)
    return total / len(outputs)


def _roll_in(frame: Frame, reference: Matrix, view: Matrix, roll_vector: complex) -> complex:
    """Convert a roll vector from the square of `view` to the true shape of `reference`."""
    right, down = axes(frame, view)
    up = right * roll_vector.imag - down * roll_vector.real
    right, down = axes(frame, reference)
    handedness = _cross(right, down)
    angle = math.atan2(
        _cross(up, down) * abs(right) * handedness, _cross(up, right) * abs(down) * handedness
    )
    return cmath.rect(abs(roll_vector), angle)


def _level(frame: Frame, views: Matrix, network: Network, roll: float | None) -> Oriented:
    """With an unknown roll, a single view that seems rolled is joined by a levelled one."""
    if roll is not None and abs(math.remainder(roll, math.tau)) >= LEAST_ROLL:
        views = _turned_back(frame, views[0], roll)[None]
    (first,) = network.run(frame, views)
    if roll is None and not first.blank and first.roll_vector.real < _SURELY_UPRIGHT:
        view = views[0]
        confidence, guess = cmath.polar(_roll_in(frame, view, view, first.roll_vector))
        is_quarter = abs(math.remainder(guess, math.pi / 2)) < _QUARTER_TOLERANCE
        enough = _WORTH_A_QUARTER_TURN if is_quarter else _WORTH_LEVELLING
        if abs(guess) >= LEAST_ROLL and confidence >= enough:
            # A wrong guess is mostly out by quarters, since walls and trunks give the rest.
            turns = _turned_back(frame, view, guess) @ QUARTER_TURNS
            (best,), outputs = _choose_upright(frame, turns, network)
            # The first view is kept, in case the picture was upright after all.
            return np.array([view, best]), [first, *outputs]
    return views, [first]


def _choose_upright(frame: Frame, turns: Matrix, network: Network) -> Oriented:
    """Each of four quarter turns votes on which is upright, until one plainly is."""
    outputs, vote = [], 0j
    for quarters, output in enumerate(network.run(frame, turns)):
        if output.roll_vector.real > _SURELY_UPRIGHT:
            return turns[quarters, None], [output]
        outputs.append(output)
        vote += output.roll_vector * 1j**quarters
    best = round(cmath.phase(vote) / (math.pi / 2)) % 4
    return turns[best, None], [outputs[best]]


def _turned_back(frame: Frame, view: Matrix, roll: float) -> Matrix:
    width, height = shape(frame, view)
    return np.asarray(view @ levelled(roll, width / height))


def _cross(first: complex, second: complex) -> float:
    return first.real * second.imag - first.imag * second.real
