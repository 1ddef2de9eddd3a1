"""Classifiers for labels by name, as ONNX graphs from features to probabilities and novelty."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import TensorProto, compose

from edgescene.core.arrays import Features
from edgescene.export.named.read_out import SLOPE, STEP, Directions, ReadOut
from edgescene.export.onnx_io.builder import Builder, classifier_model, finished, rename
from edgescene.model.vocabulary import PLACES


def odds_graph(read_out: ReadOut, directions: Directions, width: int) -> bytes:
    """Return a graph to each name's odds against the first 365 together, and no novelty."""
    model, add = classifier_model(width)
    embedding = add("Slice", add("ReduceMean", "features", [0]), [0], [len(read_out.mean)], [1])
    axes = add("Cast", add.stored(read_out.axes.astype(np.float16)), to=TensorProto.FLOAT)
    whitened = add("MatMul", add("Sub", embedding, read_out.mean), axes)
    steps = add.stored((directions.weights.T / STEP).round().astype(np.int8))
    weights = add("Mul", add("Cast", steps, to=TensorProto.FLOAT), SLOPE * STEP)
    logits = add("Add", add("MatMul", whitened, weights), SLOPE * directions.intercepts)
    add.outputs(odds=(odds_of(add, logits), len(directions.weights)), novelty_score=(add.zero(), 1))
    return finished(model)


def odds_of(add: Builder, logits: str, rivals: int = PLACES) -> str:
    """Turn logits (1, names) into odds against the first `rivals` of them together."""
    total = add("ReduceLogSumExp", add("Slice", logits, [0], [rivals], [1]), [1])
    return add("Exp", add("Sub", logits, total))


def group_odds_graph(sentences: Directions, rivals: int, groups: Features, width: int) -> bytes:
    """Return a graph from SigLIP's embedding to each label's odds, and no novelty.

    Args:
        sentences: which give a logit each. The odds are against the first `rivals` of them.
        groups: (sentences, labels), which is 1 where a sentence belongs to a label.
    """
    model, add = classifier_model(width)
    weights = sentences.weights.T
    embedding = add("Slice", add("ReduceMean", "features", [0]), [0], [len(weights)], [1])
    logits = add("Gemm", add("LpNormalization", embedding, axis=1), weights, sentences.intercepts)
    odds = add("MatMul", odds_of(add, logits, rivals), groups)
    add.outputs(odds=(odds, groups.shape[1]), novelty_score=(add.zero(), 1))
    return finished(model)


def restricted(graph: bytes, columns: Sequence[int], least_share: float) -> bytes:
    """Return a graph that chooses among some of this one's outputs, as `--labels` does."""
    model = compose.add_prefix(onnx.load_from_string(graph), "all.", rename_inputs=False)
    add, (odds, novelty) = Builder(model.graph, "listed"), (out.name for out in model.graph.output)
    listed = add("Add", add("Gather", odds, columns, axis=1), 1e-30)
    share = add("ReduceSum", listed, [1])
    novelty = add("Max", novelty, add("Div", least_share, add("Add", share, least_share)))
    add.outputs(calibrated=(add("Div", listed, share), len(columns)), novelty_score=(novelty, 1))
    return finished(model)


def cascade(parts: Sequence[tuple[bytes, Sequence[int]]], labels: int, width: int) -> bytes:
    """Join graphs, each with its labels' places among all. What one finds novel is passed on.

    One that takes fewer features than `width` gets the last, which are the built-in network's.
    """
    model, add = classifier_model(width)
    weighted, novelties, left = [], [], add("Identity", [[1.0]])
    for number, (graph, places) in enumerate(parts):
        part = onnx.load_from_string(graph)
        part = compose.add_prefix(part, f"part{number}.", rename_inputs=False)
        if (own := part.graph.input[0].type.tensor_type.shape.dim[1].dim_value) < width:
            rename(part.graph, "features", add("Slice", "features", [-own], [width], [1]))
        model.graph.node.extend(part.graph.node)
        model.graph.initializer.extend(part.graph.initializer)
        domains = {opset.domain for opset in model.opset_import}
        model.opset_import.extend(each for each in part.opset_import if each.domain not in domains)
        probabilities, novelty = (output.name for output in part.graph.output)
        # Never quite nothing, so that there are probabilities even for `unknown`.
        share = add("Mul", left, add("Sub", 1.000001, novelty))
        weighted.append(add("Mul", add("MatMul", probabilities, np.eye(labels)[[*places]]), share))
        left = add("Mul", left, novelty)
        novelties.append(novelty)
    joined = add("LpNormalization", add("Sum", *weighted), axis=1, p=1)
    add.outputs(calibrated=(joined, labels), novelty_score=(add("Min", *novelties), 1))
    return finished(model)
