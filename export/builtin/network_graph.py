"""The student as ONNX graphs, in float32 and in 8 bits."""

from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from edgescene.core.arrays import PlanarRgb
from edgescene.core.frame import Frame
from edgescene.export.backbones.from_torch import checked, converted
from edgescene.export.onnx_io.builder import Builder, finished
from edgescene.export.quantize.static import quantized
from edgescene.model.archive import Graphs
from export.builtin.student import (
    DIM_LEVEL,
    EARLY_CHANNELS,
    MOST_GAIN,
    ROLL_ANGLES,
    SIZE,
    ZERO_LEVEL,
    Student,
)

_NEAR = np.radians(25)
_STORAGE_ERROR = 0.03  # of the features' length
_IN_16_BITS, _IN_8_BITS = 2000, 250_000  # the least weights of a layer that is stored so


class Shipped(torch.nn.Module):
    """Gives the features, and the mean of the likeliest roll angles times their probability.

    The odds say how much likelier such a picture is than one at any other angle.
    """

    def __init__(self, student: Student, upright_odds: float, upside_down_odds: float) -> None:
        super().__init__()
        self.student = student.eval()
        self.near = ((ROLL_ANGLES[:, None] - ROLL_ANGLES).cos() > np.cos(_NEAR)).float()
        self.directions = torch.stack([ROLL_ANGLES.sin(), ROLL_ANGLES.cos()], dim=1)
        upright, upside_down = self.near[0], self.near[len(ROLL_ANGLES) // 2]
        self.log_prior = (upright_odds**upright * upside_down_odds**upside_down).log()

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        output = self.student(picture)
        chances = (output.rolls + self.log_prior).softmax(1)
        likeliest = self.near.index_select(0, (chances @ self.near).argmax(1))
        features = torch.cat([output.embedding, output.pooled[:, :EARLY_CHANNELS]], 1)
        return features, (chances * likeliest) @ self.directions


def network_graphs(
    shipped: Shipped, calibration: Sequence[PlanarRgb], frames: Sequence[Frame]
) -> Graphs:
    """Convert, quantize on `calibration`, and check against torch on `frames`."""
    model = converted(shipped, SIZE, ["features", "roll"])
    _pool_in_place(model.graph)
    levels = {_first(model.graph, "Conv").input[0]: (-ZERO_LEVEL, 255 - ZERO_LEVEL)}
    int8 = onnx.load_from_string(
        quantized(checked(model, shipped, frames), calibration, reduce_range=True, ranges=levels)
    )
    _brighten_while_quantizing(int8.graph)
    _store_compactly(model.graph)
    return Graphs(checked(model, shipped, frames, _STORAGE_ERROR), finished(int8))


def _first(graph: onnx.GraphProto, kind: str) -> onnx.NodeProto:
    return next(node for node in graph.node if node.op_type == kind)


def _pool_in_place(graph: onnx.GraphProto) -> None:
    """ONNX Runtime pools in its own memory layout, but copies each map before a ReduceMean."""
    for node in graph.node:
        if node.op_type == "ReduceMean":
            node.op_type = "GlobalAveragePool"
            del node.input[1:], node.attribute[:]


def _brighten_while_quantizing(graph: onnx.GraphProto) -> None:
    """Quantizing already scales and clips, which saves three passes over the picture."""
    picture, add = graph.input[0].name, Builder(graph, "brighten", at=0)
    level = add("Clip", add("ReduceMean", picture, keepdims=0), DIM_LEVEL / MOST_GAIN, DIM_LEVEL)
    step = add("Div", level, DIM_LEVEL)
    _first(graph, "QuantizeLinear").input[:] = [picture, step]


def _store_compactly(graph: onnx.GraphProto) -> None:
    """The runtime widens the weights to float32 once, as it loads them."""
    widening = []
    for weight in list(graph.initializer):
        values, name = numpy_helper.to_array(weight), weight.name
        if weight.data_type != TensorProto.FLOAT or values.size < _IN_16_BITS:
            continue
        if values.size < _IN_8_BITS:
            stored, wide = values.astype(np.float16), name
        else:
            step = np.abs(values).max(axis=(1, 2, 3), keepdims=True) / 127 + 1e-20
            stored, wide = (values / step).round().astype(np.int8), f"{name}.steps"
            graph.initializer.append(numpy_helper.from_array(step, f"{name}.step"))
        weight.CopyFrom(numpy_helper.from_array(stored, f"{name}.stored"))
        widening.append(helper.make_node("Cast", [weight.name], [wide], to=TensorProto.FLOAT))
        if wide != name:
            widening.append(helper.make_node("Mul", [wide, f"{name}.step"], [name]))
    nodes = [*widening, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)
