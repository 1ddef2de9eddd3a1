"""`--int8`: quantize the networks with the user's pictures, and see what that gains and costs."""

import dataclasses
import timeit
from functools import partial
from typing import NamedTuple

import numpy as np

from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.export.backbones.registry import Backbone
from edgescene.export.data.dataset import Skip
from edgescene.export.data.extraction import DatasetFeaturizer, Example, Progress
from edgescene.export.quantize.static import quantized
from edgescene.export.recipe import Recipe
from edgescene.export.training_set import TrainingSet, featurizer_of
from edgescene.features.network import Network
from edgescene.model.archive import Graphs

_CALIBRATION_PICTURES = 64
_GREATEST_LOSS = 0.01  # of accuracy: about its standard error on 1,500 pictures


class Int8Trial(NamedTuple):
    """A comparison of float32 and int8 networks. Each pair is in that order."""

    networks: list[Backbone]
    examples: list[Example]  # as the int8 graphs see them
    milliseconds: tuple[float, float]  # for a frame on this machine
    accuracy: tuple[float, float] = (0, 0)

    @property
    def is_kept(self) -> bool:
        """Whether int8 loses so little accuracy that it goes into the model file."""
        return self.accuracy[0] - self.accuracy[1] <= _GREATEST_LOSS


def try_int8(
    training_set: TrainingSet, recipe: Recipe, threads: int, skip: Skip, progress: Progress
) -> Int8Trial:
    """Quantize the networks that have no 8-bit graph, and describe the data with those graphs."""
    progress("Quantizing", 0)
    sources = list(dict.fromkeys(example.source for example in training_set.examples))
    taught = [example for example in training_set.examples if not example.source.held_out]
    chosen = taught[:: -(-len(taught) // _CALIBRATION_PICTURES)]
    frames = list(training_set.featurizer.frames_again(chosen, skip).values())
    networks = [_with_int8(backbone, frames) for backbone in training_set.networks]
    featurizer = featurizer_of(networks, recipe, int8=True).for_scoring()
    examples = featurizer.examples(sources, threads, skip, progress)
    times = _milliseconds(training_set.featurizer, frames), _milliseconds(featurizer, frames)
    return Int8Trial(networks, examples, times)


def _with_int8(backbone: Backbone, frames: list[Frame]) -> Backbone:
    if backbone.graphs.int8:
        return backbone
    graph = backbone.graphs.float32
    network = Network(graph, crop=backbone.entry.preprocessing.crop)
    pictures = [
        next(network.prepare(frame, full_frame_view(frame)[None])).copy() for frame in frames
    ]
    entry = dataclasses.replace(backbone.entry, has_int8=True)
    return Backbone(entry, Graphs(graph, quantized(graph, pictures)))


def _milliseconds(featurizer: DatasetFeaturizer, frames: list[Frame]) -> float:
    runs = [partial(featurizer.extractor.extract, frame, roll=0) for frame in frames[:9]]
    return float(np.median([timeit.timeit(run, number=1) for run in runs]) * 1000)
