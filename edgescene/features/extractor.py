"""From a frame to features: normalize, turn upright, and run each network and descriptor."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from edgescene.core.arrays import Features, Matrix
from edgescene.core.frame import Frame
from edgescene.features import grey
from edgescene.features.network import Network
from edgescene.features.orientation import mean_roll, orient
from edgescene.normalize.methods import normalizer
from edgescene.sources.loading import DETAIL

if TYPE_CHECKING:
    from edgescene.features.descriptors import Descriptor


class FrameFeatures(NamedTuple):
    """All that the classifier needs to know of a frame.

    Attributes:
        features: (views, width). The SVM's scores are averaged over the views.
        views: (views, 3, 3). The last is the one most likely to be upright.
        up: the scene's roll vector in the frame, as `features.orientation` defines it.
        blank: whether every view is one flat colour.
        embeddings: the orientation network's features of each view, by which frames are compared.
    """

    features: Features
    views: Matrix
    up: complex
    blank: bool
    embeddings: Features | None = None


class FeatureExtractor:
    """The one path from a frame to features, for teaching, evaluating and classifying.

    Threads may share it. `orientation_network` says which way is up, and may be one of `networks`.

    Attributes:
        widths: of each network's and then each descriptor's features. `width` is their sum.
        size: the side in pixels of the largest square that is looked at.
        detail: the pixels that a picture file must be decoded to, along its shorter side.
        is_one_network: whether the orientation network's features are all that there is.
    """

    def __init__(
        self,
        networks: Sequence[Network],
        orientation_network: Network,
        method: str,
        descriptors: Sequence["Descriptor"] = (),
    ) -> None:
        self.networks, self.descriptors = networks, descriptors
        self.orientation_network = orientation_network
        self.widths = tuple(part.width for parts in (networks, descriptors) for part in parts)
        self.width = sum(self.widths)
        self.size = max((network.size for network in networks), default=grey.SIZE)
        largest = max(self.size, orientation_network.size, grey.SIZE if descriptors else 0)
        self.detail = min(largest * 3 // 2, DETAIL)
        self.is_one_network = [*networks, *descriptors] == [orientation_network]
        self._normalize = normalizer(method)

    def extract(self, frame: Frame, roll: float | None = None) -> FrameFeatures:
        """Compute a frame's features. `roll` is in radians; without it, the roll is estimated."""
        return self.completed(frame, self.oriented(frame, roll))

    def oriented(self, frame: Frame, roll: float | None = None) -> FrameFeatures:
        """Do the first half of `extract`. The features are as yet the orientation network's."""
        views, outputs = orient(frame, self._normalize(frame), self.orientation_network, roll)
        up, blank = mean_roll(frame, views, outputs), all(output.blank for output in outputs)
        embeddings = np.array([output.features for output in outputs])
        return FrameFeatures(embeddings, views, up, blank, embeddings)

    def completed(self, frame: Frame, oriented: FrameFeatures) -> FrameFeatures:
        """Do the second half: run the other networks, and the descriptors."""
        if self.is_one_network:
            return oriented
        return oriented._replace(features=self.describe(frame, oriented.views, oriented.features))

    def describe(self, frame: Frame, views: Matrix, known: Features | None = None) -> Features:
        """Return all features side by side, as (views, width).

        `known` are the orientation network's features of these views, which spare it a second run.
        """
        blocks = [
            known
            if known is not None and network is self.orientation_network
            else np.array([output.features for output in network.run(frame, views)])
            for network in self.networks
        ]
        if self.descriptors:
            greys = grey.greys_of(frame, views)
            blocks += [descriptor.describe_each(greys) for descriptor in self.descriptors]
        if len(blocks) == 1:
            return blocks[0]
        return np.hstack([np.empty((len(views), 0), np.float32), *blocks])
