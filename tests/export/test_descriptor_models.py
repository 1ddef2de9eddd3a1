"""Descriptors through `export`, `evaluate`, `classify`, `run` and scikit-learn."""

import pickle
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.thesis.metrics import s_score
from edgescene import SettingsError, load
from edgescene.evaluate.evaluation import evaluate_model, evaluate_recipe
from edgescene.export.data import codebooks, encoding
from edgescene.export.recipe import Recipe
from edgescene.export.transformer import SceneFeatures
from edgescene.features.descriptors import LEARNT, Descriptor
from edgescene.features.patches import unit
from tests.pictures import GREYS
from tests.support import edgescene, pattern, records, teach, write_dataset

LABELS = ["palace", "flower", "stripes"]


def pictures(count, seed):
    random = np.random.default_rng(seed)
    return [pattern(kind, random) for kind in [0, 1, 2] * count]


@pytest.fixture(scope="module", autouse=True)
def small_samples():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(codebooks, "_PATCHES", 1500)
        yield


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"), LABELS, 5)


@pytest.fixture(scope="module")
def joined(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "joined.edgescene"
    teach(data, path, features="hog-llc+builtin+gist+centrist", copies=1)
    return path


@pytest.mark.parametrize("name", LEARNT)
def test_every_pairing_tells_pictures_apart(name):
    descriptor = codebooks.fit_descriptor(name, GREYS)
    moved, same, other = unit(descriptor.describe_each([np.roll(GREYS[0], 1, (0, 1)), *GREYS]))
    assert np.linalg.norm(moved - same) < 0.9 * np.linalg.norm(moved - other)
    assert np.isfinite(descriptor.describe(GREYS[0] * 0)).all()


@pytest.mark.parametrize("name", ["surf-scspm", "hog-fv", "hog-spm", "centrist"])
def test_blank_pictures_still_give_a_codebook(name):
    descriptor = codebooks.fit_descriptor(name, [np.zeros((256, 256), np.uint8)])
    assert np.isfinite(descriptor(pictures(1, 0)[0])).all()


@pytest.mark.parametrize(
    ("features", "kernel", "copies"),
    [
        ("gist", "rbf", 0),
        ("sift-spm", "hik", 0),
        ("sift-llc", "linear", 0),
        ("object-bank", "linear", 0),
        ("gist+lbp", "linear", 0),
        ("builtin+gist", "linear", None),
    ],
)
def test_defaults_are_those_of_the_thesis(features, kernel, copies):
    recipe = Recipe(features=features)
    assert (recipe.chosen_kernel, recipe.chosen_copies) == (kernel, copies)


@pytest.mark.parametrize("features", ["gist", "plbp", "hog-spm"])
def test_a_descriptor_alone_makes_a_model(data, tmp_path, features):
    teach(data, tmp_path / "model", features=features)
    model = load(tmp_path / "model")
    assert model.observer.networks == []
    assert [model.classify(each).top(1)[0].label for each in pictures(2, 9)] == LABELS * 2


def test_joined_features_run_without_the_export_libraries(joined, data, clip):
    absent = "sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'onnx', 'torch']))"
    bare = [sys.executable, "-c", f"import sys; {absent}; import edgescene.__main__"]
    options = "--model", joined, "--format", "jsonl"
    predicted = records(edgescene("classify", data / "stripes/0.jpg", clip, *options, command=bare))
    assert [each["label"] for each in predicted[:2]] == ["stripes", "palace"]
    live = edgescene(
        "run", "--source", clip, "--duration", 1, "--every-frame", *options, command=bare
    )
    assert records(live)[0]["label"] == "palace"
    assert load(joined).manifest.descriptors == ("gist", "hog-llc", "centrist")
    assert evaluate_model(joined, Recipe(data))[0].accuracy == 1


def test_a_descriptor_is_evaluated_with_its_kernel(data):
    summary = evaluate_recipe(Recipe(data, features="lbp"))[0].summary()
    assert "hik" in summary["subject"]
    assert summary["accuracy"] > 0.9


@pytest.mark.parametrize(("typed", "meant"), [("GIST", "gist"), ("lbp+sift_llc", "sift-llc")])
def test_a_misspelt_descriptor_gets_the_nearest(data, typed, meant):
    with pytest.raises(SettingsError, match=f"did you mean '{meant}'"):
        evaluate_recipe(Recipe(data, features=typed))


def test_no_codebook_sees_its_held_out_pictures(data, monkeypatch):
    seen = []

    def watched(name, greys, seed):
        seen.append({each.tobytes() for each in greys})
        return codebooks.fit_descriptor(name, greys, seed)

    monkeypatch.setattr(encoding, "fit_descriptor", watched)
    (result,) = evaluate_recipe(Recipe(data, features="centrist"))
    held = [each.greys[0].tobytes() for each in result.answers.examples]
    assert len(seen) > 1
    for fold, taught in enumerate(seen):
        assert [each not in taught for each in held] == list(result.answers.folds == fold)


def test_the_transformer_goes_in_a_pipeline_and_pickles():
    pipeline = clone(make_pipeline(SceneFeatures("hog-spm+builtin+lbp"), LinearSVC()))
    pipeline.fit(pictures(3, 0), LABELS * 3)
    assert list(pickle.loads(pickle.dumps(pipeline)).predict(pictures(1, 5))) == LABELS
    rows = SceneFeatures("gist").fit_transform(pictures(1, 0))
    np.testing.assert_array_equal(rows, [*map(Descriptor("gist"), pictures(1, 0))])


def test_s_score_is_one_plus_the_ratio_of_scatters():
    assert s_score(np.float32([[0], [2], [6], [8]]), np.array([0, 0, 1, 1])) == 1 + 36 / 4
