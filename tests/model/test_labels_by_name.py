"""`labels` and `min_confidence`, in the library and on the command line."""

import json
import pickle
import shutil

import numpy as np
import pytest

from edgescene import UNKNOWN, SettingsError, load
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.timeline.segmentation import Span, with_unsure_as
from tests.export.commands import without
from tests.support import (
    FLOWER,
    PALACE,
    ROOT,
    edgescene,
    only_message,
    records,
    shared,
    teach,
    write_dataset,
)

TAUGHT = ROOT / "tests/models/format-1.edgescene"


def pictures_of(category, count=12):
    return sorted(shared(f"data/places/{category}").iterdir())[:count]


def share_called(label, model, files):
    return np.mean([each.label == label for each in model.classify_many(files)])


def test_a_thousand_names_ship_in_a_megabyte():
    vocabulary = read_archive(BUILTIN).vocabulary
    assert len(vocabulary.names.settings) > 1000
    assert len(vocabulary.graph) + len(vocabulary.names.to_json()) < 1_000_000


def test_names_are_chosen_among_and_reported_as_written():
    model = load(labels=["Beach", "book_shop", "wheat  field"])
    assert model.labels == ("Beach", "book_shop", "wheat  field")
    for category, label in zip(("beach", "bookstore", "wheat_field"), model.labels, strict=True):
        assert share_called(label, model, pictures_of(category)) > 0.7
    assert share_called(UNKNOWN, model, pictures_of("bathroom")) > 0.7
    prediction = pickle.loads(pickle.dumps(model)).classify(pictures_of("bookstore")[0])
    assert prediction.probabilities.sum() == pytest.approx(1)
    assert (prediction.labels, prediction.setting) == (model.labels, "indoor")


def test_places365_stands_for_its_categories():
    model = load(labels="places365")
    assert len(model.labels) == len(model.manifest.settings) == 365
    assert model.manifest.settings["church/indoor"] == "indoor"
    tops = [dict(each.top(5)) for each in model.classify_many(pictures_of("kitchen"))]
    assert np.mean(["kitchen" in top for top in tops]) > 0.6


def test_conditions_always_get_an_answer():
    model = load(labels="indoors, outdoors")
    assert share_called("indoors", model, pictures_of("bedroom")) > 0.9
    assert share_called("outdoors", model, pictures_of("pasture")) > 0.9


def test_a_models_own_labels_keep_their_odds(model):
    chosen, whole = load(labels=["park", "Monument"]).classify(PALACE), model.classify(PALACE)
    odds = [whole.probabilities[model.labels.index(label)] for label in ("park", "monument")]
    assert chosen.probabilities == pytest.approx(odds / sum(odds), rel=1e-4)
    assert chosen.label == "Monument"
    assert load(labels=["kitchen", "bedroom"]).classify(PALACE).label == UNKNOWN


def test_a_taught_model_has_only_its_own_labels():
    first = load(TAUGHT).labels[0]
    assert load(TAUGHT, labels=[first.upper()]).labels == (first.upper(),)
    with pytest.raises(SettingsError, match="the model has no label 'beach'"):
        load(TAUGHT, labels=["beach"])


@pytest.mark.parametrize(
    "wrong", [{"labels": []}, {"labels": " , "}, {"labels": ["Unknown"]}, {"min_confidence": 60}]
)
def test_wrong_choices_are_refused(wrong):
    with pytest.raises(ValueError, match=r"empty|leave it out|from 0 to 1"):
        load(**wrong)


def test_less_sure_answers_become_unknown(model, clip):
    sure = model.classify(PALACE).confidence
    assert load(min_confidence=sure - 0.01).classify(PALACE).label == "monument"
    strict = load(min_confidence=(sure + 1) / 2)
    assert strict.classify(PALACE).label == strict.tracker().update(PALACE, 0).label == UNKNOWN
    assert [each.label for each in load(min_confidence=1).timeline(clip)] == [UNKNOWN]


def test_an_unsure_scene_joins_the_unknown_beside_it():
    spans = [
        Span(0, 1, 0, 0.9, 0j, np.array([0.9, 0, 0.1])),
        Span(1, 4, 1, 0.6, 0j, np.array([0, 0.6, 0.4])),
        Span(4, 5, 2, 0.8, 0j, np.array([0, 0.2, 0.8])),
    ]
    joined = [span[:4] for span in with_unsure_as(2, spans, 0.7)]
    assert joined == [(0, 1, 0, 0.9), (1, 5, 2, pytest.approx(0.5))]


def test_the_command_needs_only_the_base_install(photo):
    base = without("onnx", "sklearn", "torch")
    options = "--labels", "pagoda, beach", "--labels", "kitchen", "--format", "jsonl"
    (record,) = records(edgescene("classify", photo, *options, command=base))
    assert record["label"] == "pagoda"


def test_a_name_that_is_not_known_gets_the_nearest_and_the_command(photo):
    message = only_message(edgescene("classify", photo, "--labels", "beach, kitchn"), 2)
    assert "'kitchen'" in message
    assert "edgescene export --labels 'beach, kitchn'" in message


def test_info_searches_the_names():
    found = json.loads(edgescene("info", "--search", "Car_park", "--format", "json").stdout)
    assert found["car park"] == "outdoor"
    assert found["underground car park"] == "indoor"
    assert "kitchen" not in found


@pytest.mark.parametrize("labels", ["pagoda, Beach, flowers", "monument, kitchen", "day, night"])
def test_an_exported_model_answers_as_the_option_does(tmp_path, labels):
    teach(None, tmp_path / "model", labels=labels)
    exported, chosen = load(tmp_path / "model"), load(labels=labels)
    assert exported.manifest.settings == chosen.manifest.settings
    for picture in (PALACE, FLOWER, *pictures_of("bathroom", 2)):
        ours, theirs = exported.classify(picture), chosen.classify(picture)
        assert ours.label == theirs.label
        assert ours.probabilities == pytest.approx(theirs.probabilities, abs=1e-3)


def test_a_name_is_added_to_the_built_in_labels(tmp_path, model):
    teach(None, tmp_path / "model", labels="builtin, bowling alley")
    added = load(tmp_path / "model")
    assert added.labels == (*model.labels, "bowling alley")
    assert share_called("bowling alley", added, pictures_of("bowling_alley")) > 0.6
    kitchens = pictures_of("kitchen")
    assert share_called("kitchen", added, kitchens) == share_called("kitchen", model, kitchens)


@pytest.mark.parametrize("taught", [["my palace"], ["my palace", "my flower"]])
def test_taught_labels_are_added_to_the_built_in_ones(tmp_path, model, taught):
    data, kitchens = write_dataset(tmp_path / "data", taught, 5), pictures_of("kitchen")
    teach(data, tmp_path / "model", labels=["builtin"])
    added = load(tmp_path / "model")
    assert {*added.labels} == {*taught, *model.labels}
    assert added.classify(PALACE).label == "my palace"
    assert share_called("kitchen", added, kitchens) == share_called("kitchen", model, kitchens)


def test_pictures_correct_a_built_in_label(tmp_path, model):
    write_dataset(tmp_path / "data", ["spare", "garden"], 5)
    shutil.rmtree(tmp_path / "data/spare")
    teach(tmp_path / "data", tmp_path / "model", labels=["builtin"])
    corrected = load(tmp_path / "model")
    assert sorted(corrected.labels) == sorted(model.labels)
    assert (model.classify(FLOWER).label, corrected.classify(FLOWER).label) == (UNKNOWN, "garden")


@pytest.mark.system
def test_export_takes_any_phrase(tmp_path):
    labels = "a room full of books", "waves on the sand"
    result = edgescene("export", "--labels", ", ".join(labels), "--output", tmp_path / "model")
    assert (result.returncode, result.stderr) == (0, "")
    for category, label in zip(("bookstore", "beach"), labels, strict=True):
        assert share_called(label, load(tmp_path / "model"), pictures_of(category)) > 0.7
