"""What all of our ONNX graphs have in common."""

import itertools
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
    """Adds nodes to a graph, from index `at` or else at its end.

    An input is the name of a tensor, or a constant.
    """

    def __init__(self, graph: onnx.GraphProto, prefix: str, at: int | None = None) -> None:
        self.graph, self._names = graph, (f"{prefix}{count}" for count in itertools.count(1))
        self._after = 0 if at is None else len(graph.node) - at  # nodes that stay behind ours

    def __call__(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        node = helper.make_node(kind, names, [result := next(self._names)], result, **attributes)
        self.graph.node.insert(len(self.graph.node) - self._after, node)
        return result

    def outputs(self, **widths: tuple[str, int]) -> None:
        """Make these tensors, each of shape (1, width), the only outputs, under these names."""
        del self.graph.output[:]
        for name, (tensor, width) in widths.items():
            self.graph.node.append(helper.make_node("Identity", [tensor], [name]))
            self.graph.output.append(float_tensor(name, [1, width]))

    def stored(self, array: np.ndarray) -> str:
        """Add a constant of the array's own type, and return its name."""
        self.graph.initializer.append(numpy_helper.from_array(array, name := next(self._names)))
        return name

    def zero(self) -> str:
        """Return the novelty score of a classifier that never says `unknown`."""
        return self("Identity", np.zeros((1, 1)))

    def _constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        if array.dtype != object:  # which holds strings
            array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        return self.stored(array)


def classifier_model(width: int) -> tuple[onnx.ModelProto, Builder]:
    """Return an empty graph that takes `features` of shape (views, width), and its builder."""
    graph = helper.make_graph([], "classifier", [float_tensor("features", [None, width])], [])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)])
    return model, Builder(model.graph, "step")


def float_tensor(name: str, shape: list[int | None] | None = None) -> onnx.ValueInfoProto:
    """Declare a graph's float32 input or output."""
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def rename(graph: onnx.GraphProto, old: str, new: str) -> None:
    """Rename a tensor wherever the graph mentions it."""
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [new if name == old else name for name in names]
    for value in (*graph.input, *graph.output, *graph.value_info):
        if value.name == old:
            value.name = new


def set_values(weight: TensorProto, values: ArrayLike) -> None:
    """Replace the values of one of a graph's initializers."""
    weight.CopyFrom(numpy_helper.from_array(np.asarray(values), weight.name))


def finished(model: onnx.ModelProto) -> bytes:
    """Serialize a model, less what no output needs and the paths that exporters record."""
    graph = model.graph
    # A subgraph may read any tensor without naming it as an input.
    if not any(field.HasField("g") for node in graph.node for field in node.attribute):
        # Nodes of a user's graph may be out of order, which the runtime allows.
        inputs = {name: node.input for node in graph.node for name in node.output}
        used, found = set[str](), {output.name for output in graph.output}
        while found:
            used |= found
            found = {name for tensor in found for name in inputs.get(tensor, ())} - used
        for index in reversed(range(len(graph.node))):
            if used.isdisjoint(graph.node[index].output):
                del graph.node[index]
        for index in reversed(range(len(graph.initializer))):
            if graph.initializer[index].name not in used:
                del graph.initializer[index]
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
        part.ClearField("doc_string")
    # skl2onnx lists them in the order of a set, which differs from run to run.
    model.opset_import.sort(key=lambda opset: opset.domain)
    model.ir_version = IR_VERSION
    return bytes(model.SerializeToString())
