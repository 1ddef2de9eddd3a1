"""What the SVM learns from: features of each picture, by the path that classifying takes."""

from typing import NamedTuple

import numpy as np

from edgescene.features.network import Features, Network
from edgescene.normalize.methods import normalizer
from edgescene.normalize.views import MIRROR, rolled, whole
from edgescene.sources.frame import Frame


class Example(NamedTuple):
    label: str
    seen: Features  # (views, width), exactly as `Model.classify` would see the picture
    copies: Features  # (copies, width), only ever trained on
    blank: bool


def describe(
    network: Network,
    frame: Frame,
    label: str,
    normalize: str,
    copies: int,
    random: np.random.Generator,
) -> Example:
    """Copies are turned by angles spread around the circle, and every other one is mirrored."""
    seen, blank = network.look(frame, normalizer(normalize)(frame))
    views = []
    for index in range(copies):
        turned = whole(frame) @ rolled(2 * np.pi * (index + random.random()) / copies)
        views.append(turned if index % 2 else turned @ MIRROR)
    copied, _ = network.look(frame, views)
    return Example(label, seen, copied, blank)
