"""SmoothQuant (Xiao et al., 2023): moving a transformer's outliers from activations to weights."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import numpy_helper

from edgescene.core.arrays import PlanarRgb
from edgescene.export.onnx_io.builder import Builder, set_values
from edgescene.export.quantize.probe import inner_maps


def smooth(model: onnx.ModelProto, pictures: Sequence[PlanarRgb]) -> None:
    """Rescale each channel that enters a matrix product, in place. The outputs stay the same.

    All channels share one 8-bit range, which a few large ones would otherwise take for themselves.
    They are the same few in every picture, so one picture is enough to find them.
    """
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    readers: dict[str, list[onnx.NodeProto]] = {}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in stored:
            readers.setdefault(node.input[0], []).append(node)
    seen = list(inner_maps(model, [*readers], pictures))
    for name, nodes in readers.items():
        weights = [stored[node.input[1]] for node in nodes]
        matrices = [*map(numpy_helper.to_array, weights)]
        activations = np.vstack([maps[name] for maps in seen])
        scale = np.sqrt(_peaks(activations) / _peaks(np.hstack(matrices).T))
        add = Builder(graph, f"{name}.smooth", list(graph.node).index(nodes[0]))
        smoothed = add("Mul", name, 1 / scale)
        for node, weight, matrix in zip(nodes, weights, matrices, strict=True):
            node.input[0] = smoothed
            set_values(weight, matrix * scale[:, None])


def _peaks(rows: np.ndarray) -> np.ndarray:
    """Each column's greatest size. A column that is quiet here may not be in another picture."""
    peaks = np.abs(rows).max(axis=0)
    return np.asarray(np.maximum(peaks, np.median(peaks)))
