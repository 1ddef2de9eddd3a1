"""skl2onnx's converters for `BlockScaler` and `SquaredHingeSVC`. Importing this registers them.

The SVM's graph gives each row's label and probabilities. It has two options:

- `raw_scores`: in place of probabilities, give the logits whose softmax they are.
- `mean_of_rows`: the rows are views of one picture, and get one answer from their mean margins.
"""

import warnings
from typing import Any

import numpy as np
import onnx
from sklearn.pipeline import Pipeline
from sklearn.utils.extmath import row_norms

from edgescene.export.onnx_io.builder import OPSET, Builder, rename
from edgescene.export.svm.calibration import Calibration
from edgescene.export.svm.estimator import SquaredHingeSVC
from edgescene.export.svm.scaler import BlockScaler

# skl2onnx 1.21 imports a module that scikit-learn 1.10 warns is no longer needed.
with warnings.catch_warnings(action="ignore", category=UserWarning):
    import skl2onnx
    from skl2onnx.common.data_types import FloatTensorType, Int64TensorType, StringTensorType


def logits_graph(svm: Pipeline) -> onnx.ModelProto:
    """Convert a scaler and an SVM to a graph from one picture's views to its label and logits."""
    model: onnx.ModelProto = skl2onnx.to_onnx(
        svm,
        name="svm",
        initial_types=[("features", FloatTensorType([None, svm.n_features_in_]))],
        options={id(svm[-1]): {"raw_scores": True, "mean_of_rows": True}},
        target_opset=OPSET,
    )
    return model


def _scaler_shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, operator.raw_operator.n_features_in_])


def _convert_scaler(scope: Any, operator: Any, container: Any) -> None:
    scaler, add = operator.raw_operator, Builder(onnx.GraphProto(), operator.onnx_name)
    # This cannot be folded into the SVM's weights, because each row's length comes between.
    rows = add("Mul", add("Sub", operator.inputs[0].full_name, scaler.offset_), 1 / scaler.scale_)
    rows = rows if scaler.histograms else add("LpNormalization", rows, axis=1)
    _hand_over(add.graph, [rows], operator, container)


def _svm_shape(operator: Any) -> None:
    classes = operator.raw_operator.classes_
    label_type = StringTensorType if classes.dtype.kind in "OU" else Int64TensorType
    operator.outputs[0].type = label_type([None])
    operator.outputs[1].type = FloatTensorType([None, len(classes)])


def _convert_svm(scope: Any, operator: Any, container: Any) -> None:
    svm, add = operator.raw_operator, Builder(onnx.GraphProto(), operator.onnx_name)
    options = container.get_options(svm, {"raw_scores": False, "mean_of_rows": False})
    rows, supports = operator.inputs[0].full_name, svm.support_vectors_
    if svm.kernel == "rbf":
        products = add("Gemm", rows, supports, -row_norms(supports, squared=True) / 2, transB=1)
        rows = add("Exp", add("Sub", products, add("Mul", add("ReduceSumSquare", rows, [1]), 0.5)))
    elif svm.kernel == "hik":
        rows = add("ReduceSum", add("Min", add("Unsqueeze", rows, [1]), supports), [2], keepdims=0)
    # The calibration is folded into the weights, and negated: log(sigmoid(z)) = -softplus(-z)
    # holds up when every margin is far below zero.
    slope, offset = svm.calibration or Calibration()
    minus_z = add("Gemm", rows, -slope * svm.coef_, -slope * svm.intercept_ - offset, transB=1)
    minus_z = add("ReduceMean", minus_z, [0]) if options["mean_of_rows"] else minus_z
    logits = add("Neg", add("Softplus", minus_z))
    names = svm.classes_.astype(object if svm.classes_.dtype.kind in "OU" else np.int64)
    label = add("Gather", names, add("ArgMin", minus_z, axis=1, keepdims=0))
    scores = logits if options["raw_scores"] else add("Softmax", logits, axis=1)
    _hand_over(add.graph, [label, scores], operator, container)


def _hand_over(graph: onnx.GraphProto, results: list[str], operator: Any, container: Any) -> None:
    """Move a graph into skl2onnx's container, with `results` as the operator's outputs."""
    for result, output in zip(results, operator.outputs, strict=True):
        rename(graph, result, output.full_name)
    for tensor in graph.initializer:
        content = [*tensor.string_data] or tensor  # it would give a tensor of strings raw data
        container.add_initializer(tensor.name, tensor.data_type, tensor.dims, content)
    for node in graph.node:
        attributes = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
        container.add_node(
            node.op_type, [*node.input], [*node.output], "", OPSET, node.name, **attributes
        )


skl2onnx.update_registered_converter(BlockScaler, "EdgesceneScaler", _scaler_shape, _convert_scaler)
skl2onnx.update_registered_converter(
    SquaredHingeSVC,
    "EdgesceneSVC",
    _svm_shape,
    _convert_svm,
    options={"raw_scores": [True, False], "mean_of_rows": [True, False]},
)
