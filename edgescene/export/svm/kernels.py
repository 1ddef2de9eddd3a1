"""The RBF and histogram-intersection kernels, as a step of a pipeline that skl2onnx can convert."""

from typing import Any, Self

import numpy as np
from onnx import TensorProto
from skl2onnx import update_registered_converter
from skl2onnx.common.data_types import FloatTensorType
from sklearn.base import BaseEstimator, TransformerMixin

from edgescene.core.arrays import Features
from edgescene.export.svm import _gram

_BLOCK = 256  # supports and features at a time, which then stay in the processor's cache


class KernelValues(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Each row's kernel value with each support vector.

    `rbf` is exp(-d²/2), for rows of unit length. `hik` is the sum of the smaller of each pair.
    """

    def __init__(self, kernel: str) -> None:
        self.kernel = kernel

    def fit(self, supports: Features) -> Self:
        self.supports_ = supports
        return self

    def transform(self, rows: Features) -> Features:
        if self.kernel == "rbf":
            return np.asarray(np.exp(rows @ self.supports_.T - 1))
        return np.hstack([_intersections(rows, each) for _, each in self._blocks()])

    def gram(self) -> Features:
        """The values among the supports, at half the cost of `transform`."""
        if self.kernel == "rbf":
            return self.transform(self.supports_)  # NumPy sees the symmetry
        gram = np.empty((len(self.supports_),) * 2, np.float32)
        for first, block in self._blocks():
            values = _intersections(self.supports_[first:], block)
            gram[first:, first : first + _BLOCK] = values
            gram[first : first + _BLOCK, first:] = values.T
        return gram

    def _blocks(self) -> list[tuple[int, Features]]:
        firsts = range(0, len(self.supports_), _BLOCK)
        return [(first, self.supports_[first : first + _BLOCK]) for first in firsts]


def _intersections(rows: Features, supports: Features) -> Features:
    if rows.shape[1:] != supports.shape[1:]:
        raise ValueError(f"rows of shape {rows.shape} do not fit supports of {supports.shape}")
    rows = np.ascontiguousarray(rows, np.float32)
    padded = np.pad(supports, ((0, -len(supports) % _gram.PANEL_WIDTH), (0, 0)))
    panels = padded.reshape(-1, _gram.PANEL_WIDTH, rows.shape[1]).transpose(0, 2, 1)
    sums = np.zeros((len(rows), len(padded)), np.float32)
    for first in range(0, rows.shape[1], _BLOCK):
        part = slice(first, first + _BLOCK)
        _gram.add_intersections(
            rows[:, part], np.ascontiguousarray(panels[:, part], np.float32), sums
        )
    return sums[:, : len(supports)]


def _shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, len(operator.raw_operator.supports_)])


def _convert(scope: Any, operator: Any, container: Any) -> None:
    step, rows = operator.raw_operator, operator.inputs[0].full_name

    def constant(values: Any, kind: int = TensorProto.FLOAT) -> str:
        name = scope.get_unique_variable_name("kernel_constant")
        container.add_initializer(name, kind, list(np.shape(values)), np.ravel(values))
        return str(name)

    def node(kind: str, *inputs: str, last: bool = False, **attributes: int) -> str:
        name = operator.outputs[0].full_name if last else scope.get_unique_variable_name("kernel")
        container.add_node(
            kind, list(inputs), name, op_version=13, name=f"make_{name}", **attributes
        )
        return str(name)

    if step.kernel == "rbf":
        cosines = node("MatMul", rows, constant(step.supports_.T))
        node("Exp", node("Sub", cosines, constant([1.0])), last=True)
    else:
        spread = node("Unsqueeze", rows, constant([1], TensorProto.INT64))
        smaller = node("Min", spread, constant(step.supports_))
        node("ReduceSum", smaller, constant([2], TensorProto.INT64), keepdims=0, last=True)


update_registered_converter(KernelValues, "EdgesceneKernelValues", _shape, _convert)
