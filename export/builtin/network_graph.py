"""The student as an ONNX graph, checked against torch on real pictures."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from edgescene.export.svm_graph import IR_VERSION, OPSET
from edgescene.features.network import Network
from edgescene.normalize.views import whole
from edgescene.sources.images import read_image
from export.builtin.student import Student

_TOLERANCE = 1e-3


class _FeaturesOnly(torch.nn.Module):
    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        return self.student(picture)[0]


def network_graph(student: Student, size: int, pictures: list[Path]) -> bytes:
    module = _FeaturesOnly(student).eval()
    program = torch.onnx.export(
        module,
        (torch.zeros(1, 3, size, size),),
        input_names=["picture"],
        output_names=["features"],
        opset_version=OPSET,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    _pool_in_place(model.graph)
    _forget_origin(model)
    model.ir_version = IR_VERSION
    onnx.checker.check_model(model)
    graph = bytes(model.SerializeToString())

    network = Network(graph)
    for frame in map(read_image, pictures):
        picture = network.prepare(frame, whole(frame))
        expected = module(torch.from_numpy(picture)[None])[0].detach().numpy()
        np.testing.assert_allclose(network.describe(picture), expected, atol=_TOLERANCE)
    return graph


def _pool_in_place(graph: onnx.GraphProto) -> None:
    """ONNX Runtime pools in its own memory layout, but copies each map before a ReduceMean."""
    for node in graph.node:
        if node.op_type == "ReduceMean":
            node.op_type = "GlobalAveragePool"
            del node.input[1:], node.attribute[:]
    used = {name for node in graph.node for name in node.input}
    for unused in [each for each in graph.initializer if each.name not in used]:
        graph.initializer.remove(unused)


def _forget_origin(model: onnx.ModelProto) -> None:
    """torch records stack traces, with the paths of the machine that it ran on."""
    graph = model.graph
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
