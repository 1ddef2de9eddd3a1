"""A classifier as an ONNX graph, from the views' features to probabilities and novelty."""

import onnx
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType
from sklearn.pipeline import Pipeline

import edgescene.export.onnx_io.converters  # noqa: F401
from edgescene.export.onnx_io.builder import OPSET, Builder, finished
from edgescene.export.svm.selection import Classifier


def svm_graph(classifier: Classifier) -> bytes:
    """Return a graph from (views, width) to probabilities (1, labels) and novelty (1, 1)."""
    model, add, logits = calibrated_logits(classifier.svm)
    probabilities, novelty = add("Softmax", logits, axis=1), classifier.novelty

    scaled = add("Mul", add("ReduceMean", "features", [0]), novelty.scale)
    cosines = add("Gemm", add("LpNormalization", scaled, axis=1), novelty.centres, transB=1)
    shortfall = add("Sub", novelty.threshold, add("ReduceMax", cosines, [1]))
    novelty_score = add("Sigmoid", add("Div", shortfall, novelty.softness))
    add.outputs(calibrated=(probabilities, len(novelty.centres)), novelty_score=(novelty_score, 1))
    return finished(model)


def calibrated_logits(svm: Pipeline) -> tuple[onnx.ModelProto, Builder, str]:
    """Return an unfinished graph, its builder, and the logits (1, labels) of one picture."""
    model = to_onnx(
        svm,
        name="svm",
        initial_types=[("features", FloatTensorType([None, svm.n_features_in_]))],
        options={id(svm[-1]): {"raw_scores": True, "mean_of_rows": True}},
        target_opset=OPSET,
    )
    return model, Builder(model.graph, "after_svm"), model.graph.output[1].name
