"""What all of our ONNX graphs have in common."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

# Fixed, because the workstation's libraries are often newer than the Pi's runtime.
IR_VERSION = 8
OPSET = 18
OLDEST_RUNTIME = "1.22"


class Builder:
    """Adds nodes to the end of a graph. An input is the name of a tensor, or a constant."""

    def __init__(self, graph: onnx.GraphProto, prefix: str) -> None:
        self.graph, self._prefix, self._count = graph, prefix, 0

    def __call__(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = self._name()
        self.graph.node.append(helper.make_node(kind, names, [result], result, **attributes))
        return result

    def outputs(self, **widths: tuple[str, int]) -> None:
        """Make these tensors, each of shape (1, width), the only outputs, under these names."""
        del self.graph.output[:]
        for name, (tensor, width) in widths.items():
            self.graph.node.append(helper.make_node("Identity", [tensor], [name]))
            self.graph.output.append(
                helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, width])
            )

    def _constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        if array.dtype != object:  # which holds strings
            array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        self.graph.initializer.append(numpy_helper.from_array(array, name := self._name()))
        return name

    def _name(self) -> str:
        self._count += 1
        return f"{self._prefix}{self._count}"


def rename(graph: onnx.GraphProto, old: str, new: str) -> None:
    """Rename a tensor wherever the graph mentions it."""
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [new if name == old else name for name in names]
    for value in (*graph.input, *graph.output, *graph.value_info):
        if value.name == old:
            value.name = new


def finished(model: onnx.ModelProto) -> bytes:
    """Serialize a model, less what no output needs and the paths that exporters record."""
    graph = model.graph
    # A subgraph may read any tensor without naming it as an input.
    if not any(each.HasField("g") for node in graph.node for each in node.attribute):
        used = {output.name for output in graph.output}
        for index in reversed(range(len(graph.node))):
            if used.isdisjoint(graph.node[index].output):
                del graph.node[index]
            else:
                used.update(graph.node[index].input)
        for index in reversed(range(len(graph.initializer))):
            if graph.initializer[index].name not in used:
                del graph.initializer[index]
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
        part.ClearField("doc_string")
    # skl2onnx lists them in the order of a set, which differs from run to run.
    model.opset_import.sort(key=lambda each: each.domain)
    model.ir_version = IR_VERSION
    return bytes(model.SerializeToString())
