"""A classifier as an ONNX graph from the views' features to probabilities and strangeness."""

import onnx
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType
from sklearn.pipeline import Pipeline

from edgescene.export.onnx_io.builder import OPSET, Builder, finished
from edgescene.export.svm.calibration import Calibration
from edgescene.export.svm.selection import Classifier


def svm_graph(classifier: Classifier) -> bytes:
    svm, calibration, novelty = classifier
    model, add, logits = calibrated_logits(svm, calibration)
    probabilities = add("Softmax", logits, axis=1)

    scaled = add("Mul", add("ReduceMean", "features", [0]), novelty.scale)
    cosines = add("Gemm", add("LpNormalization", scaled, axis=1), novelty.centres, transB=1)
    shortfall = add("Sub", novelty.threshold, add("ReduceMax", cosines, [1]))
    novelty_score = add("Sigmoid", add("Div", shortfall, novelty.softness))
    add.outputs(calibrated=(probabilities, len(novelty.centres)), novelty_score=(novelty_score, 1))
    return finished(model)


def calibrated_logits(
    svm: Pipeline, calibration: Calibration
) -> tuple[onnx.ModelProto, Builder, str]:
    """Return an unfinished graph, its builder, and the tensor whose softmax is the calibration."""
    model = to_onnx(
        svm,
        name="svm",
        initial_types=[("features", FloatTensorType([None, svm.n_features_in_]))],
        options={id(svm[-1]): {"raw_scores": True}},
        target_opset={"": OPSET, "ai.onnx.ml": 1},
    )
    for opset in model.opset_import:  # skl2onnx lowers it to what its own nodes need
        opset.version = OPSET if opset.domain == "" else opset.version
    if "" not in [opset.domain for opset in model.opset_import]:
        model.opset_import.add(domain="", version=OPSET)
    add = Builder(model.graph, "after_svm")
    margins = add("ReduceMean", model.graph.output[1].name, [0])
    # By way of log(sigmoid(z)) = -softplus(-z), which holds up when every margin is far below zero.
    minus_z = add("Add", add("Mul", margins, -calibration.slope), -calibration.offset)
    return model, add, add("Neg", add("Softplus", minus_z))
