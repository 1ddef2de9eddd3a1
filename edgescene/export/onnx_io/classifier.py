"""A classifier as an ONNX graph, from the views' features to probabilities and novelty."""

import onnx
from sklearn.pipeline import Pipeline

from edgescene.export.onnx_io.builder import Builder, classifier_model, finished, rename
from edgescene.export.onnx_io.converters import logits_graph
from edgescene.export.svm.open_set import NEIGHBOURS, SOFTNESS, Novelty
from edgescene.export.svm.selection import Classifier
from edgescene.export.svm.world import builtin_world


def svm_graph(classifier: Classifier, embeddings_follow: bool) -> bytes:
    """Return a graph from (views, width) to probabilities (1, labels) and novelty (1, 1).

    The novelty is judged by the built-in network's features. With `embeddings_follow` the input
    has those after the SVM's own; otherwise they are the SVM's own.
    """
    model, add, logits = calibrated_logits(classifier.svm)
    embeddings, width = "features", classifier.svm.n_features_in_
    if embeddings_follow:
        whole = width + len(builtin_world().mean)
        widen_input(model.graph, whole)
        embeddings = add("Slice", "features", [width], [whole], [1])
    add.outputs(
        calibrated=(add("Softmax", logits, axis=1), len(classifier.novelty.allowances)),
        novelty_score=(_novelty_score(add, embeddings, classifier.novelty), 1),
    )
    return finished(model)


def one_label_graph(novelty: Novelty) -> bytes:
    """Return the same kind of graph for a single label, which needs no SVM."""
    model, add = classifier_model(len(builtin_world().mean))
    score = _novelty_score(add, "features", novelty)
    add.outputs(calibrated=(add("Identity", [[1.0]]), 1), novelty_score=(score, 1))
    return finished(model)


def widen_input(graph: onnx.GraphProto, width: int) -> None:
    """Make a graph take that many features, of which its present nodes read the first."""
    (source,) = graph.input
    columns = source.type.tensor_type.shape.dim[1]
    first = Builder(graph, "before_svm", at=0)("Slice", "all", [0], [columns.dim_value], [1])
    rename(graph, "features", first)
    rename(graph, "all", "features")
    source.name, columns.dim_value = "features", width


def _novelty_score(add: Builder, embeddings: str, novelty: Novelty) -> str:
    """The sigmoid of `Novelty.logits`."""
    world, (_, count, dimensions) = builtin_world(), novelty.exemplars.shape
    projected = add("MatMul", add("Sub", embeddings, world.mean), world.axes)
    directions = add("LpNormalization", projected, axis=1)
    nearest = add("TopK", add("MatMul", directions, world.directions.T), [NEIGHBOURS], sorted=0)
    add.graph.node[-1].output.append(f"{nearest}.indices")
    likeness = add("MatMul", directions, novelty.exemplars.reshape(-1, dimensions).T)
    allowed = add("Add", likeness, novelty.allowances.repeat(count))
    shortfall = add("Sub", add("ReduceMean", nearest, [1]), add("ReduceMax", allowed, [1]))
    return add("Sigmoid", add("Div", add("ReduceMin", shortfall, [0]), SOFTNESS))


def calibrated_logits(svm: Pipeline) -> tuple[onnx.ModelProto, Builder, str]:
    """Return an unfinished graph, its builder, and the logits (1, labels) of one picture."""
    model = logits_graph(svm)
    return model, Builder(model.graph, "after_svm"), model.graph.output[1].name
