"""Equalizing the ranges of a network's channels before it is quantized (Nagel et al., 2019).

All channels of an 8-bit map share one range, so those with small values would get few levels. A
channel can be scaled up where it is written and down where it is read, since ReLU and sums commute
with that.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import onnx
from onnx import numpy_helper

from edgescene.core.arrays import PlanarRgb
from edgescene.export.onnx_io.builder import Builder, rename, set_values
from edgescene.export.quantize.probe import inner_maps

_KEEP_SCALE = ("Relu", "Add", "MaxPool")
_POOLS = ("GlobalAveragePool", "AveragePool")
_MOST_GAIN = 5  # by eye: more would cost the weights, and outliers, what it gains for the maps


class _Channels(NamedTuple):
    """Maps that are tied to one scale for each channel, as along a chain of residual sums."""

    tensors: set[str]
    writers: list[onnx.NodeProto]
    readers: list[onnx.NodeProto]


def equalize(model: onnx.ModelProto, pictures: Sequence[PlanarRgb]) -> None:
    """Rescale channels in place, by their ranges on these pictures. The outputs stay the same."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    groups = list(_free_channels(graph))
    # A map that only feeds a ReLU is never stored.
    unstored = {node.input[0] for node in graph.node if node.op_type == "Relu"}
    stored = [sorted(group.tensors - unstored) for group in groups]
    peaks = [
        [
            np.max([np.abs(maps[name]).max(axis=(1, 2)) for name in names], axis=0)
            for names in stored
        ]
        for maps in inner_maps(model, [name for names in stored for name in names], pictures)
    ]

    def scale(name: str, factors: PlanarRgb, axis: int) -> None:
        values = numpy_helper.to_array(weights[name]).swapaxes(axis, -1) * factors
        set_values(weights[name], values.swapaxes(axis, -1).astype("f4"))

    for group, seen in zip(groups, zip(*peaks, strict=True), strict=True):
        peak = np.quantile(seen, 0.95, axis=0) + 1e-9
        gain = np.minimum(peak.max() / peak, _MOST_GAIN)
        for writer in group.writers:
            for name in writer.input[1:]:
                scale(name, gain, 0)
        for reader in group.readers:
            if reader.op_type == "Conv":
                scale(reader.input[1], 1 / gain, int(weights[reader.input[1]].dims[1] > 1))
            else:
                _scale_after(graph, reader, 1 / gain)


def _free_channels(graph: onnx.GraphProto) -> Iterator[_Channels]:
    tied: dict[str, set[str]] = {}
    for node in graph.node:
        if node.op_type in ("Conv", *_KEEP_SCALE):
            names = [node.output[0], *(node.input if node.op_type != "Conv" else [])]
            merged = set[str]().union(*(tied.get(name, {name}) for name in names))
            tied.update(dict.fromkeys(merged, merged))
    uses = Counter(name for node in graph.node for name in node.input)
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer if uses[tensor.name] == 1}
    others = [node for node in graph.node if node.op_type not in _KEEP_SCALE]
    made = {name for node in graph.node for name in node.output} - {o.name for o in graph.output}
    for tensors in {min(group): group for group in tied.values()}.values():
        writers = [node for node in others if tensors & set(node.output)]
        readers = [node for node in others if tensors & set(node.input)]
        convolutions = [*writers, *(node for node in readers if node.op_type not in _POOLS)]
        if tensors <= made and all(
            node.op_type == "Conv" and shapes.keys() >= set(node.input[1:]) for node in convolutions
        ):
            counts = {shapes[node.input[1]][0] for node in writers}
            for node in convolutions[len(writers) :]:
                outputs, inputs, *_ = shapes[node.input[1]]
                counts.add(outputs if inputs == 1 else inputs)
            if len(counts) == 1:
                yield _Channels(tensors, writers, readers)


def _scale_after(graph: onnx.GraphProto, pool: onnx.NodeProto, factors: PlanarRgb) -> None:
    name, pool.output[0] = pool.output[0], f"{pool.output[0]}.scaled"
    add = Builder(graph, f"{name}.gain", list(graph.node).index(pool) + 1)
    rename(graph, add("Mul", pool.output[0], factors[:, None, None]), name)
