"""A fitted SVM as an ONNX graph from features to probabilities."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType

from edgescene.export.svm import Svm

# Fixed, because the workstation's libraries are often newer than the Pi's runtime.
IR_VERSION = 8
OPSET = 18
OLDEST_RUNTIME = "1.22"


def svm_graph(svm: Svm) -> bytes:
    linear = svm.pipeline[-1]
    model = to_onnx(
        svm.pipeline,
        name="svm",
        initial_types=[("features", FloatTensorType([None, linear.n_features_in_]))],
        options={id(linear): {"raw_scores": True}},
        target_opset={"": OPSET, "ai.onnx.ml": 1},
    )
    graph = model.graph
    _, margins = graph.output
    for name, value in svm.calibration._asdict().items():
        graph.initializer.append(
            numpy_helper.from_array(np.array(-value, np.float32), f"minus_{name}")
        )
    # By way of log(sigmoid(z)) = -softplus(-z), which holds up when every margin is far below zero.
    graph.node.extend(
        [
            helper.make_node("Mul", [margins.name, "minus_slope"], ["scaled"]),
            helper.make_node("Add", ["scaled", "minus_offset"], ["minus_z"]),
            helper.make_node("Softplus", ["minus_z"], ["minus_log_sigmoid"]),
            helper.make_node("Neg", ["minus_log_sigmoid"], ["log_sigmoid"]),
            helper.make_node("Softmax", ["log_sigmoid"], ["calibrated"], axis=1),
        ]
    )
    del graph.output[:]
    shape = [None, len(linear.classes_)]
    graph.output.append(helper.make_tensor_value_info("calibrated", TensorProto.FLOAT, shape))
    model.ir_version = IR_VERSION
    return bytes(model.SerializeToString())
