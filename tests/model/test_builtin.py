"""The model in the package keeps the promises of docs/model.md."""

import numpy as np
import pytest
from PIL import Image

from edgescene.model.archive import BUILTIN
from export.builtin import places
from export.builtin.labels import Labels
from tests.support import shared


@pytest.fixture(scope="module")
def labels():
    return Labels(shared("data"))


def everyday(labels, part):
    return labels.everyday_labelled(places.pictures(shared("data"), part))


def test_it_is_small_and_names_no_machine():
    content = BUILTIN.read_bytes()
    assert len(content) < 6_000_000
    assert b"site-packages" not in content


def test_it_has_the_everyday_labels(model, labels):
    assert len(model.labels) == 39
    assert {*model.labels} == {*labels.everyday.values()}


def test_a_fifth_of_places_is_set_aside():
    parts = [set(places.pictures(shared("data"), part)) for part in ("train", "tune", "test")]
    assert [len(part) for part in parts] == [6960, 870, 870]
    assert len(set.union(*parts)) == 8700


def test_the_manifest_states_the_true_accuracy(model, labels):
    hits = [
        model.classify(path).top(1)[0].label == label
        for path, label in everyday(labels, "test").items()
    ]
    assert len(hits) == model.manifest.accuracy.pictures
    assert np.mean(hits) == pytest.approx(model.manifest.accuracy.top1, abs=0.01)
    assert np.mean(hits) >= 0.63


def test_confidence_is_calibrated(model, labels):
    answers = [
        (model.classify(path).top(1)[0], label) for path, label in everyday(labels, "tune").items()
    ]
    confidence = np.array([answer.confidence for answer, _ in answers])
    excess = confidence - [answer.label == label for answer, label in answers]
    assert np.abs(np.bincount((confidence * 10).astype(int), excess)).sum() / len(excess) < 0.06


def test_grey_does_not_mean_highway(model, labels):
    paths = list(everyday(labels, "tune"))[::3]
    labels = [model.classify(Image.open(path).convert("L")).label for path in paths]
    assert labels.count("highway") <= 0.02 * len(paths)
