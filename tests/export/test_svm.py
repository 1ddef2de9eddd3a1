"""The solver, the folds and the calibration, on made-up features."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
from sklearn.exceptions import ConvergenceWarning, SkipTestWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from edgescene.export.data.extraction import Example
from edgescene.export.data.source import Source
from edgescene.export.onnx_io.builder import OPSET, finished
from edgescene.export.onnx_io.classifier import svm_graph
from edgescene.export.onnx_io.converters import skl2onnx
from edgescene.export.recipe import Recipe
from edgescene.export.svm import estimator
from edgescene.export.svm.calibration import Calibration, calibrate
from edgescene.export.svm.estimator import SquaredHingeSVC
from edgescene.export.svm.folds import stratified_group_folds
from edgescene.export.svm.kernels import gram_matrix, kernel_values
from edgescene.export.svm.primal import Primal
from edgescene.export.svm.scaler import BlockScaler
from edgescene.export.svm.selection import train
from edgescene.export.svm.trainer import SvmConfig, SvmTrainer, margins
from edgescene.features.extractor import FrameFeatures
from edgescene.features.session import onnxruntime

KERNELS = ["linear", "rbf", "hik"]


def examples_of(features, labels, files=None):
    files = range(len(labels)) if files is None else files
    mixing = np.random.default_rng(0).normal(size=(np.shape(features)[1], 672))
    return [
        Example(
            Source(Path(str(file)), str(label)),
            0,
            FrameFeatures(rows, np.eye(3)[None], 0j, False, np.float32(rows @ mixing)),
            rows[:0],
        )
        for rows, label, file in zip(np.float32(features)[:, None], labels, files, strict=True)
    ]


def clusters(count, width, classes=4):
    random = np.random.default_rng(0)
    y = random.integers(0, classes, count)
    rows = random.normal(size=(classes, width))[y] * 0.1 + random.normal(0, 0.2, (count, width))
    return np.float32(rows), y


@pytest.mark.parametrize("ours", [*(SquaredHingeSVC(kernel=k) for k in KERNELS), BlockScaler()])
def test_scikit_learn_accepts_the_estimators(ours):
    with warnings.catch_warnings(action="ignore", category=SkipTestWarning):
        check_estimator(ours)


@pytest.mark.parametrize("c", [0.1, 3])
def test_the_solver_agrees_with_liblinear(c):
    rows, y = clusters(1500, 30)
    rows -= rows.mean(axis=0)  # both penalize the intercept, ours about the mean
    weights = np.random.default_rng(1).uniform(0.5, 2, 1500)
    ours, theirs = (
        svm.fit(rows, y, weights) for svm in (SquaredHingeSVC(c), LinearSVC(C=c, tol=1e-8))
    )
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=0.02)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=0.02)


@pytest.mark.parametrize("kernel", KERNELS)
def test_stopping_early_warns(kernel):
    with pytest.warns(ConvergenceWarning):
        SquaredHingeSVC(kernel=kernel, max_iter=1).fit(*clusters(60, 8))


@pytest.mark.parametrize("names", [[3, 7], ["hall", "lane", "yard"]])
@pytest.mark.parametrize("kernel", KERNELS)
def test_skl2onnx_converts_a_pipeline(kernel, names):
    rows, y = clusters(60, 8, len(names))
    svm = SquaredHingeSVC(kernel=kernel, calibration=Calibration(4, 1))
    pipeline = make_pipeline(BlockScaler((3, 5), kernel == "hik"), svm).fit(rows, np.take(names, y))
    graph = finished(skl2onnx.to_onnx(pipeline, rows, target_opset=OPSET))
    labels, probabilities = onnxruntime.InferenceSession(graph).run(None, {"X": rows})
    assert labels.tolist() == pipeline.predict(rows).tolist()
    np.testing.assert_allclose(probabilities, pipeline.predict_proba(rows), atol=1e-5)


def test_a_linear_graph_reaches_its_probabilities_in_eight_nodes():
    classifier = train(examples_of(*clusters(40, 8, 2)), SvmConfig(("0", "1"), (8,)), Recipe())
    graph = onnx.load_from_string(svm_graph(classifier, embeddings_follow=True)).graph
    kinds = [node.op_type for node in graph.node if node.op_type not in ("Identity", "Slice")]
    assert kinds.index("Softmax") == 7


def test_rbf_is_scikit_learns():
    rows, _ = clusters(9, 5)
    np.testing.assert_allclose(gram_matrix("rbf", rows), rbf_kernel(rows, gamma=0.5), 1e-5)


def test_rbf_learns_what_no_line_can():
    features = np.random.default_rng(0).normal(size=(600, 12))
    features[:, 2:] = features[:, :2].repeat(5, axis=1) + 0.8 * features[:, 2:]
    examples = examples_of(features, np.int8(features[:, 0] * features[:, 1] > 0))
    scores = {}
    for kernel in ("linear", "rbf"):
        config = SvmConfig(("0", "1"), (12,), kernel)
        predicted = (
            train(examples[:400], config, Recipe()).probabilities(examples[400:]).argmax(axis=1)
        )
        scores[kernel] = np.mean(predicted == config.classes(examples[400:]))
    assert scores["linear"] < 0.65 < 0.8 < scores["rbf"]


def test_a_rare_label_is_not_drowned():
    random = np.random.default_rng(0)

    def drawn(counts):
        classes = np.repeat([0, 1], counts)
        return examples_of(
            np.eye(40)[classes] * 4 + random.normal(size=(len(classes), 40)), classes
        )

    predicted = train(drawn([300, 3]), SvmConfig(("0", "1"), (40,)), Recipe()).probabilities(
        drawn([0, 100])
    )
    assert np.mean(predicted.argmax(axis=1)) > 0.6


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_copies_and_recordings_together_and_every_label_in_training(seed):
    random = np.random.default_rng(seed)
    originals = np.repeat(np.arange(4), random.integers(2, 9, 4))
    group = np.repeat(np.arange(len(originals)), random.integers(2, 6, len(originals)))
    features, files = random.normal(size=(len(group), 64)), group
    if seed % 2:
        features, files = features[group] + 0.01 * features, None
    folds = stratified_group_folds(examples_of(features, originals[group], files), seed)
    assert not folds.of_one_occasion
    assert len(set(zip(group, folds.of_example, strict=True))) == len(originals)
    for taught, _ in folds.splits():
        assert set(originals[group][taught]) == {0, 1, 2, 3}


@pytest.mark.parametrize("counts", [(1,), (2, 2), (2, 3, 40), (400, 7)])
def test_folds_spread_small_and_large_labels_evenly(counts):
    labels = np.repeat(np.arange(len(counts)), counts)
    examples = examples_of(np.random.default_rng(0).normal(size=(len(labels), 64)), labels)
    folds = stratified_group_folds(examples, 0).of_example
    for label in range(len(counts)):
        assert np.ptp(np.bincount(folds[labels == label], minlength=5)) <= 1


def test_a_single_recording_is_split_by_time():
    features = np.random.default_rng(0).normal(size=(40, 64))
    folds = stratified_group_folds(
        examples_of(features, [0] * 20 + [1] * 20, ["walk"] * 20 + [*range(20)]), 0
    )
    assert folds.of_one_occasion == ["0"]
    blocks = folds.of_example[:20].reshape(5, 4)
    assert sorted(blocks[:, 0]) == [0, 1, 2, 3, 4]
    assert (blocks == blocks[:, :1]).all()


def test_calibration_finds_the_true_curve():
    random = np.random.default_rng(0)
    scores = random.normal(size=(4000, 5))
    classes = np.array([random.choice(5, p=row) for row in Calibration(4, 1.5)(scores)])
    assert calibrate(scores, classes)[0] == pytest.approx((4, 1.5), rel=0.15)


@pytest.mark.parametrize("shape", [(1, 1), (3, 300), (290, 33), (513, 70)])
def test_intersections_of_any_shape(shape):
    rows = np.float32(np.random.default_rng(0).normal(size=shape))
    expected = np.minimum(rows[:, None], rows).sum(axis=2)
    np.testing.assert_allclose(gram_matrix("hik", rows), expected, atol=1e-3)
    np.testing.assert_allclose(kernel_values("hik", rows[:5], rows), expected[:5], atol=1e-3)


@pytest.mark.parametrize("kernel", KERNELS)
def test_primal_and_dual_give_one_svm(kernel, monkeypatch):
    random = np.random.default_rng(0)
    classes = random.integers(0, 3, 160)
    examples = examples_of(random.normal(size=(160, 400)) + 3 * np.eye(400)[classes], classes)
    config = SvmConfig(("0", "1", "2"), (400,), kernel)
    dual = margins(SvmTrainer(examples[:120], config).fit(3), examples[120:])
    monkeypatch.setattr(estimator, "_MOST_EXACT_ROWS", 0)
    monkeypatch.setattr(estimator, "Dual", lambda rows, _: Primal(rows))
    primal = margins(SvmTrainer(examples[:120], config).fit(3), examples[120:])
    np.testing.assert_allclose(dual, primal, atol=0.02)


@pytest.mark.parametrize("width", [20, 400])
def test_held_out_labels_teach_nothing(width):
    random = np.random.default_rng(0)
    classes, features = random.integers(0, 2, 100), random.normal(size=(100, width))
    rest, held, predicted = np.arange(70), np.arange(70, 100), []
    for labels in (classes, np.concatenate([classes[rest], 1 - classes[held]])):
        trainer = SvmTrainer(examples_of(features, labels), SvmConfig(("0", "1"), (width,)))
        trainer.fit(10)
        predicted.append(trainer.held_out_margins(10, rest, held))
    np.testing.assert_array_equal(*predicted)


def test_a_unit_that_was_always_silent_does_not_swamp_the_rest():
    classes = np.arange(12) % 2
    features = np.zeros((12, 100))
    features[:, :20] = classes[:, None] + np.random.default_rng(0).normal(0, 0.1, (12, 20))
    svm = SvmTrainer(examples_of(features, classes), SvmConfig(("0", "1"), (100,))).fit(1)
    features[:, -1] = 0.1
    assert margins(svm, examples_of(features, classes))[np.arange(12), classes].min() > 0.5
