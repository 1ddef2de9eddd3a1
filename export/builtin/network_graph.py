"""The student as ONNX graphs, in float32 and in 8 bits."""

from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from edgescene.export.networks.from_torch import checked, converted
from edgescene.export.networks.quantize import quantized
from edgescene.model.archive import Graphs
from edgescene.sources.frame import Frame
from export.builtin.student import ROLL_ANGLES, Student

_NEAR = np.radians(25)
_VARIANCE_FLOOR = 0.1  # times the median variance
_HALF_PRECISION_ERROR = 0.02


class Shipped(torch.nn.Module):
    """Features are standardized over all kinds of places, so a cosine between two means the same
    in every model. The roll is the mean of the likeliest angles, as long as their probability.
    """

    def __init__(self, student: Student, pictures: torch.Tensor) -> None:
        super().__init__()
        self.student = student.eval()
        with torch.no_grad():
            features = torch.cat([student(batch).features for batch in pictures.split(32)])
        variance = features.var(0)
        self.mean = features.mean(0)
        self.gain = (variance + _VARIANCE_FLOOR * variance.median()).rsqrt()
        self.near = ((ROLL_ANGLES[:, None] - ROLL_ANGLES).cos() > np.cos(_NEAR)).float()
        self.directions = torch.stack([ROLL_ANGLES.sin(), ROLL_ANGLES.cos()], dim=1)

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        answer = self.student(picture)
        chances = answer.rolls.softmax(1)
        likeliest = self.near.index_select(0, (chances @ self.near).argmax(1))
        return (answer.features - self.mean) * self.gain, (chances * likeliest) @ self.directions


def network_graphs(shipped: Shipped, calibration: torch.Tensor, frames: Sequence[Frame]) -> Graphs:
    model = converted(shipped, calibration.shape[-1], ["features", "roll"])
    _pool_in_place(model.graph)
    int8 = quantized(checked(model, shipped, frames), list(calibration.contiguous().numpy()))
    _halve_weights(model.graph)
    return Graphs(checked(model, shipped, frames, _HALF_PRECISION_ERROR), int8)


def _pool_in_place(graph: onnx.GraphProto) -> None:
    """ONNX Runtime pools in its own memory layout, but copies each map before a ReduceMean."""
    for node in graph.node:
        if node.op_type == "ReduceMean":
            node.op_type = "GlobalAveragePool"
            del node.input[1:], node.attribute[:]


def _halve_weights(graph: onnx.GraphProto) -> None:
    """They are stored in 16 bits, and the runtime widens them once as it loads."""
    casts = []
    for weight in graph.initializer:
        if weight.data_type == TensorProto.FLOAT and np.prod(weight.dims) > 2000:
            name, half = weight.name, f"{weight.name}.half"
            values = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(values, half))
            casts.append(helper.make_node("Cast", [half], [name], to=TensorProto.FLOAT))
    nodes = [*casts, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)
