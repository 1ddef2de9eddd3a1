"""Object Bank (Li and others, 2010): a pyramid of each object's strongest responses.

Its detectors are not to be had. In their place, an ImageNet classifier is applied at every position
of its own last layer, which gives a map for each of a thousand objects.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import functional

from edgescene.core.frame import Frame
from edgescene.export.backbones.from_torch import Standardize, checked, converted
from edgescene.export.backbones.hub import fetching, from_timm

_DETECTOR = "mobilenetv4_conv_small.e2400_r224_in1k"
_SIZE, _STRIDE = 256, 32
_SHRINKINGS, _CELLS_ACROSS = (1, 2), (1, 2, 4)


class _ObjectBank(torch.nn.Module):
    def __init__(self, classifier: torch.nn.Module) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        pooled = []
        for times in _SHRINKINGS:
            maps = self._maps(functional.avg_pool2d(picture, times))
            side = _SIZE // _STRIDE // times
            pooled += [functional.max_pool2d(maps, side // cells) for cells in _CELLS_ACROSS]
        return torch.cat([level.flatten(1) for level in pooled], dim=1)

    def _maps(self, picture: torch.Tensor) -> torch.Tensor:
        network: Any = self.classifier
        layer = network.forward_features(picture)
        # The classifier was trained on means over a picture, and one position can make it explode.
        # So it gets a window, and objects count by how they stand out from the others there.
        layer = functional.avg_pool2d(layer, 3, 1, 1, count_include_pad=False)
        layer = network.act2(network.norm_head(network.conv_head(layer)))
        scores = network.classifier(layer.permute(0, 2, 3, 1))
        return functional.layer_norm(scores, scores.shape[-1:]).permute(0, 3, 1, 2)


def graph_of(frames: Sequence[Frame]) -> bytes:
    """Build the object bank and convert it, checking the result on `frames`."""
    with fetching(_DETECTOR):
        classifier, scale = from_timm(_DETECTOR, keep_classes=True)
    module = torch.nn.Sequential(Standardize(scale), _ObjectBank(classifier))
    return checked(converted(module, _SIZE), module, frames)
