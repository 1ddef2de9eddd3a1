"""From a frame to features: the normalizer's views, levelled or chosen, and then described."""

import cmath
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from edgescene.core.arrays import Features, Matrix
from edgescene.core.frame import Frame
from edgescene.core.homography import QUARTER_TURNS, axes, full_frame_view, levelled, shape
from edgescene.features import grey
from edgescene.features.network import Network, NetworkOutput
from edgescene.normalize.methods import Use, normalizer

if TYPE_CHECKING:
    from edgescene.features.descriptors import Descriptor

# The network is trained to ignore a smaller roll, so turning that back would gain nothing.
LEAST_ROLL = math.radians(25)
_WORTH_A_SECOND_LOOK = 0.4  # confidence in the roll
# An upright picture that is misjudged is nearly always out by whole quarters, so those need more.
_SQUARE, _WORTH_IT_WHEN_SQUARE = math.radians(8), 0.8
_SURELY_UP = 0.9


class FrameFeatures(NamedTuple):
    features: Features  # (views, width); the SVM's scores are averaged over the views
    views: Matrix  # (views, 3, 3); the last is the one most likely to be upright
    up: complex  # cos + i sin of the scene's clockwise turn in the frame, times the confidence
    blank: bool
    signature: Features | None = None  # the compass's features, which mean the same in every model


class FeatureExtractor:
    """The one path of teaching, evaluating and classifying. Threads may share it."""

    def __init__(
        self,
        networks: Sequence[Network],
        orientation_network: Network,
        method: str,
        descriptors: Sequence["Descriptor"] = (),
    ) -> None:
        """`orientation_network` says which way is up. It may be one of the `networks`."""
        self.networks, self.orientation_network, self.descriptors = (
            networks,
            orientation_network,
            descriptors,
        )
        self.widths = (*(each.width for each in networks), *(each.width for each in descriptors))
        self.width = sum(self.widths)
        self.size = max((each.size for each in networks), default=grey.SIZE)  # of what it sees
        self._normalize = normalizer(method)

    def extract(self, frame: Frame, roll: float | None = None) -> FrameFeatures:
        """`roll` is in radians. Without it, a frame that seems rolled gets more looks."""
        views, glances = self.views(frame, roll)
        upright = full_frame_view(frame)
        ups = [_up_in(frame, upright, *each) for each in zip(views, glances, strict=True)]
        features = self.describe(frame, views, glances)
        blank = all(each.blank for each in glances)
        return FrameFeatures(features, views, sum(ups) / len(ups), blank, glances[0].features)

    def views(self, frame: Frame, roll: float | None = None) -> tuple[Matrix, list[NetworkOutput]]:
        """Those to describe, and what the compass has made of each."""
        views, use = self._normalize(frame)
        if use is Use.LEVEL:
            return self._level(frame, views[0], roll)
        if use is Use.CHOOSE:
            return self._choose(frame, views)
        return views, list(self.orientation_network.run(frame, views))

    def describe(
        self, frame: Frame, views: Matrix, seen: list[NetworkOutput] | None = None
    ) -> Features:
        """All features side by side. `seen` is what the compass has made of the views."""
        blocks = [np.empty((len(views), 0), np.float32)]
        for network in self.networks:
            glances = (
                seen if seen and network is self.orientation_network else network.run(frame, views)
            )
            blocks.append(np.array([glance.features for glance in glances]))
        if self.descriptors:
            greys = grey.greys_of(frame, views)
            blocks += [each.describe_each(greys) for each in self.descriptors]
        return np.concatenate(blocks, axis=1)

    def _level(
        self, frame: Frame, view: Matrix, roll: float | None
    ) -> tuple[Matrix, list[NetworkOutput]]:
        if roll is not None and abs(math.remainder(roll, math.tau)) >= LEAST_ROLL:
            view = _turned_back(frame, view, roll)
        (first,) = self.orientation_network.run(frame, view[None])
        if roll is None and not first.blank and first.up.real < _SURELY_UP:
            confidence, guess = cmath.polar(_up_in(frame, view, view, first))
            is_square = abs(math.remainder(guess, math.pi / 2)) < _SQUARE
            enough = _WORTH_IT_WHEN_SQUARE if is_square else _WORTH_A_SECOND_LOOK
            if abs(guess) >= LEAST_ROLL and confidence >= enough:
                # A wrong guess is mostly out by quarters, since walls and trunks give the rest.
                turns = _turned_back(frame, view, guess) @ QUARTER_TURNS
                (best,), glances = self._choose(frame, turns)
                # The first look keeps its say: snow underfoot is easily taken for sky.
                return np.array([view, best]), [first, *glances]
        return view[None], [first]

    def _choose(self, frame: Frame, turns: Matrix) -> tuple[Matrix, list[NetworkOutput]]:
        """Each turn votes on how the first one lies, until one is plainly upright."""
        glances, vote = [], 0j
        for quarters, glance in enumerate(self.orientation_network.run(frame, turns)):
            if glance.up.real > _SURELY_UP:
                return turns[quarters, None], [glance]
            glances.append(glance)
            vote += glance.up * 1j**quarters
        best = round(cmath.phase(vote) / (math.pi / 2)) % 4
        return turns[best, None], [glances[best]]


def _turned_back(frame: Frame, view: Matrix, roll: float) -> Matrix:
    width, height = shape(frame, view)
    return view @ levelled(roll, width / height)


def _up_in(frame: Frame, reference: Matrix, view: Matrix, glance: NetworkOutput) -> complex:
    """What a glance at `view` says of the roll in `reference`, before that is squeezed square."""
    right, down = axes(frame, view)
    stored = right * glance.up.imag - down * glance.up.real
    right, down = axes(frame, reference)
    handedness = _cross(right, down)
    angle = math.atan2(
        _cross(stored, down) * abs(right) * handedness,
        _cross(stored, right) * abs(down) * handedness,
    )
    return cmath.rect(abs(glance.up), angle)


def _cross(first: complex, second: complex) -> float:
    return first.real * second.imag - first.imag * second.real
