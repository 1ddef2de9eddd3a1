"""The solver, the folds and the calibration, on made-up features."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from edgescene.export.data.dataset import Source
from edgescene.export.data.extraction import Example
from edgescene.export.recipe import Recipe
from edgescene.export.svm import forms, primal
from edgescene.export.svm.calibration import Calibration, calibrate
from edgescene.export.svm.estimator import Design, Problem, margins
from edgescene.export.svm.folds import deal_folds
from edgescene.export.svm.kernels import KernelValues
from edgescene.export.svm.selection import train


def examples_of(features, labels, files=None):
    return [
        Example(
            Source(Path(str(file)), str(label)),
            0,
            np.float32([row]),
            np.float32([row])[:0],
            False,
            0j,
        )
        for row, label, file in zip(
            features, labels, range(len(labels)) if files is None else files, strict=True
        )
    ]


@pytest.mark.parametrize("c", [0.1, 3])
def test_the_solver_agrees_with_liblinear(c):
    random = np.random.default_rng(0)
    classes = random.integers(0, 4, 1500)
    rows = np.float32(
        random.normal(size=(4, 30))[classes] * 0.1 + random.normal(0, 0.2, (1500, 30))
    )
    costs = np.float32(random.uniform(0.5, 2, 1500))
    ours = primal.solve(rows, classes, c * costs, np.zeros((31, 4), np.float32))
    theirs = LinearSVC(C=c, tol=1e-8).fit(rows, classes, costs)
    np.testing.assert_allclose(ours, np.vstack([theirs.coef_.T, theirs.intercept_]), atol=0.02)


def test_the_kernels_are_what_they_are_called():
    rows = np.float32([[0.6, 0.8], [1, 0]])
    np.testing.assert_allclose(
        KernelValues("hik").fit(rows).transform(rows), [[1.4, 0.6], [0.6, 1]], 1e-6
    )
    assert KernelValues("rbf").fit(rows).transform(rows)[0, 1] == pytest.approx(np.exp(-0.8 / 2))


def test_rbf_learns_what_no_line_can():
    features = np.random.default_rng(0).normal(size=(600, 12))
    features[:, 2:] = features[:, :2].repeat(5, axis=1) + 0.8 * features[:, 2:]
    examples = examples_of(features, np.int8(features[:, 0] * features[:, 1] > 0))
    scores = {}
    for kernel in ("linear", "rbf"):
        design = Design(("0", "1"), (12,), kernel)
        said = train(examples[:400], design, Recipe()).probabilities(examples[400:]).argmax(axis=1)
        scores[kernel] = np.mean(said == design.classes(examples[400:]))
    assert scores["linear"] < 0.65 < 0.8 < scores["rbf"]


def test_a_rare_label_is_not_drowned():
    random = np.random.default_rng(0)

    def drawn(counts):
        classes = np.repeat([0, 1], counts)
        return examples_of(
            np.eye(40)[classes] * 4 + random.normal(size=(len(classes), 40)), classes
        )

    said = train(drawn([300, 3]), Design(("0", "1"), (40,)), Recipe()).probabilities(
        drawn([0, 100])
    )
    assert np.mean(said.argmax(axis=1)) > 0.6


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_copies_and_recordings_together_and_every_label_in_training(seed):
    random = np.random.default_rng(seed)
    originals = np.repeat(np.arange(4), random.integers(2, 9, 4))
    group = np.repeat(np.arange(len(originals)), random.integers(1, 6, len(originals)))
    features, files = random.normal(size=(len(group), 64)), group
    if seed % 2:
        features, files = features[group] + 0.01 * features, None
    folds = deal_folds(examples_of(features, originals[group], files), seed)
    assert not folds.split_by_time
    assert len(set(zip(group, folds.of_example, strict=True))) == len(originals)
    for rest, _ in folds.splits():
        assert set(originals[group][rest]) == {0, 1, 2, 3}


def test_a_single_recording_is_split_by_time():
    features = np.random.default_rng(0).normal(size=(40, 64))
    folds = deal_folds(examples_of(features, [0] * 20 + [1] * 20, ["walk"] * 20 + [*range(20)]), 0)
    assert folds.split_by_time == ["0"]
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
    expected, kernel = np.minimum(rows[:, None], rows).sum(axis=2), KernelValues("hik").fit(rows)
    np.testing.assert_allclose(kernel.gram(), expected, atol=1e-3)
    np.testing.assert_allclose(kernel.transform(rows[:5]), expected[:5], atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "hik"])
def test_both_forms_give_one_svm(kernel, monkeypatch):
    random = np.random.default_rng(0)
    classes = random.integers(0, 3, 160)
    examples = examples_of(random.normal(size=(160, 400)) + 3 * np.eye(400)[classes], classes)
    design = Design(("0", "1", "2"), (400,), kernel)
    by_row = margins(Problem(examples[:120], design).solve(3), examples[120:])
    monkeypatch.setattr(forms, "_MOST_ROWS", 0)
    monkeypatch.setattr(forms, "ByRow", lambda rows, _: forms.ByFeature(rows, [], None))
    by_feature = margins(Problem(examples[:120], design).solve(3), examples[120:])
    np.testing.assert_allclose(by_row, by_feature, atol=0.02)


@pytest.mark.parametrize("width", [20, 400])
def test_held_out_labels_teach_nothing(width):
    random = np.random.default_rng(0)
    classes, features = random.integers(0, 2, 100), random.normal(size=(100, width))
    rest, held, said = np.arange(70), np.arange(70, 100), []
    for labels in (classes, np.concatenate([classes[rest], 1 - classes[held]])):
        problem = Problem(examples_of(features, labels), Design(("0", "1"), (width,)))
        problem.solve(10)
        said.append(problem.held_out(10, rest, held))
    np.testing.assert_array_equal(*said)


def test_a_unit_that_was_always_silent_does_not_swamp_the_rest():
    classes = np.arange(12) % 2
    features = np.zeros((12, 100))
    features[:, :20] = classes[:, None] + np.random.default_rng(0).normal(0, 0.1, (12, 20))
    svm = Problem(examples_of(features, classes), Design(("0", "1"), (100,))).solve(1)
    features[:, -1] = 0.1
    assert margins(svm, examples_of(features, classes))[np.arange(12), classes].min() > 0.5
