"""Rounding weights to 8 bits so that the errors cancel on real pictures.

Neighbouring inputs are alike, so each weight's error can be made up for by the weights that are
not yet rounded (GPTQ: Frantar et al., 2022).
"""

from collections.abc import Sequence

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx import numpy_helper

from edgescene.core.arrays import Matrix, PlanarRgb
from edgescene.export.onnx_io.builder import set_values
from edgescene.export.quantize.probe import inner_maps

_MOST_INPUTS = 1300  # in a wider layer the errors average out by themselves; set by eye
_POSITIONS = 200  # sampled in each picture


def round_weights(model: onnx.ModelProto, pictures: Sequence[PlanarRgb], levels: int) -> None:
    """Round convolutions' weights in place, still in float32, to the quantizer's levels.

    `levels` is the number of steps from zero to a filter's largest weight.
    """
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    layers = [
        (node.input[0], weights[node.input[1]])
        for node in model.graph.node
        if node.op_type == "Conv" and node.input[1] in weights
        if len(weights[node.input[1]].dims) == 4
        and np.prod(weights[node.input[1]].dims[1:]) <= _MOST_INPUTS
    ]
    hessians: list[Matrix] = [np.zeros(()) for _ in layers]
    for maps in inner_maps(model, [name for name, _ in layers], pictures):
        for index, (name, weight) in enumerate(layers):
            patches = _patches(maps[name], *weight.dims[1:])
            hessians[index] = hessians[index] + patches @ patches.transpose(0, 2, 1)
    for (_, weight), hessian in zip(layers, hessians, strict=True):
        values = numpy_helper.to_array(weight)
        grouped = values.reshape(len(hessian), -1, hessian.shape[1]).astype(np.float64)
        set_values(weight, _rounded(grouped, hessian, levels).reshape(values.shape).astype("f4"))


def _patches(maps: PlanarRgb, depth: int, height: int, width: int) -> PlanarRgb:
    """Sample what a filter sees, as (groups, inputs of a filter, positions)."""
    padded = np.pad(maps, [(0, 0), (height // 2,) * 2, (width // 2,) * 2])
    windows = sliding_window_view(padded, (height, width), axis=(1, 2))  # type: ignore[call-overload, unused-ignore]
    step = int(np.sqrt(maps[0].size / _POSITIONS)) + 1
    sampled = windows[:, ::step, ::step].transpose(0, 3, 4, 1, 2)
    return np.asarray(sampled.reshape(len(maps) // depth, depth * height * width, -1))


def _rounded(weights: Matrix, hessian: Matrix, levels: int) -> Matrix:
    """`weights` is (groups, filters, inputs), and `hessian` (groups, inputs, inputs)."""
    count = hessian.shape[1]
    damping = 0.002 * np.trace(hessian, axis1=1, axis2=2)[:, None, None] / count + 1e-9
    factor = np.linalg.cholesky(np.linalg.inv(hessian + damping * np.eye(count)))
    largest = np.abs(weights).argmax(axis=2)
    level = np.abs(weights).max(axis=2) / levels + 1e-30
    signs = np.sign(weights)
    for at in range(count):
        steps = (weights[..., at] / level).round().clip(-levels, levels)
        # The largest weight sets the quantizer's step, so it must stay.
        steps = np.where(largest == at, signs[..., at] * levels, steps)
        error = (weights[..., at] - steps * level) / factor[:, None, at, at]
        weights[..., at:] -= error[..., None] * factor[:, None, at:, at]
    return weights
