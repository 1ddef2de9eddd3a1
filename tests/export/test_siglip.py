"""SigLIP as a network, and as the sorter of footage. The real one is fetched."""

import re
import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from edgescene import Recipe, load
from edgescene.errors import InputError, OverwriteError, SettingsError
from edgescene.export.named.sorting import is_unsorted
from edgescene.export.onnx_io.builder import classifier_model, finished
from edgescene.export.quantize.smooth import smooth
from edgescene.export.quantize.static import run_quantizer
from edgescene.features.session import Session
from edgescene.model.prediction import UNKNOWN
from tests.support import (
    FLOWER,
    PALACE,
    edgescene,
    only_message,
    pan,
    shrunk,
    teach,
    write_dataset,
)


def with_siglip(test):
    return pytest.mark.system(pytest.mark.filterwarnings("default")(test))


def test_smoothing_keeps_the_outputs_and_helps_int8():
    random, (model, add) = np.random.default_rng(0), classifier_model(64)
    sizes = np.where(np.arange(64) < 2, 100, 1)
    product = add("MatMul", "features", random.normal(size=(64, 64)) / sizes[:, None])
    model.graph.output.append(helper.make_tensor_value_info(product, TensorProto.FLOAT, None))
    rows = np.float32(random.normal(size=(50, 64)) * sizes)
    model.graph.input[0].type.tensor_type.shape.dim.insert(0, onnx.TensorShapeProto.Dimension())
    original = finished(model)

    def error(graph):
        return np.abs(Session(graph)(rows[None])[0] - Session(original)(rows[None])[0]).mean()

    plain = error(finished(run_quantizer(onnx.load_from_string(original), [])))
    smooth(model, [rows[:10]])
    assert error(finished(model)) < 1e-4
    assert error(finished(run_quantizer(model, []))) < plain / 4


@pytest.mark.parametrize(
    ("entries", "labels", "expected"),
    [
        (["a.jpg", "b.jpg"], "beach", True),
        (["DCIM/100CANON/a.jpg"], "builtin", True),
        (["monday.mp4", "tuesday.mp4"], "beach", True),
        (["my garage.mp4"], "builtin", False),
        (["kitchen/a.jpg", "b.jpg"], "beach", False),
        (["a.jpg", "_classes.csv"], "beach", False),
        (["a.jpg"], None, False),
    ],
)
def test_which_folders_are_unsorted(tmp_path, entries, labels, expected):
    for entry in entries:
        (tmp_path / entry).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / entry).touch()
    assert is_unsorted(Recipe(tmp_path, labels=labels)) == expected


def test_a_users_page_is_not_replaced_by_the_contact_sheet(tmp_path, clip):
    (tmp_path / "model-frames.html").write_text("mine")
    with pytest.raises(OverwriteError, match=r"model-frames\.html"):
        teach(clip, tmp_path / "model.edgescene", labels="beach, street")


def test_what_siglip_cannot_do_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="builtin or siglip"):
        teach(None, tmp_path / "model", features="siglip+gist", labels="beach")
    options = "--features", "siglip", "--labels", "beach", "--no-int8", "--output", tmp_path / "m"
    assert "only in 8 bits" in only_message(edgescene("export", *options), 2)


def test_names_without_unknown(tmp_path):
    teach(None, tmp_path / "model", labels="beach, tunnel", unknown=False)
    assert load(tmp_path / "model").classify(PALACE).label in ("beach", "tunnel")


@with_siglip
def test_the_built_in_labels_with_siglip(tmp_path, model):
    import torch

    from edgescene.export.backbones.siglip import ImageEncoder

    options = "--features", "siglip", "--labels", "builtin", "--output", tmp_path / "model"
    result = edgescene("export", *options)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "model").stat().st_size < 120e6
    large = load(tmp_path / "model")
    assert (large.labels, large.is_large, large.is_zero_shot) == (model.labels, True, True)
    assert [large.classify(each).label for each in (PALACE, FLOWER)] == ["monument", UNKNOWN]
    picture = shrunk(PALACE, 224).transpose(2, 0, 1).copy()
    with torch.no_grad():
        expected = ImageEncoder().eval()(torch.from_numpy(picture)[None])[0].numpy()
    assert large.observer.networks[0].describe(picture).features @ expected > 0.99


@with_siglip
@pytest.mark.parametrize("count", [1, 2])
def test_taught_labels_beside_names(tmp_path, count):
    data = write_dataset(tmp_path / "data", ["spare", "my flower"], 3)
    if count == 1:
        shutil.rmtree(data / "spare")
    teach(data, tmp_path / "model", features="siglip", labels="pagoda, night", copies=0)
    both = load(tmp_path / "model")
    assert (both.labels[-2:], both.is_zero_shot) == (("pagoda", "night"), False)
    assert both.classify(FLOWER).label == "my flower"
    assert both.classify(PALACE).label == ("pagoda", "spare")[count - 1]


@with_siglip
def test_unsorted_footage_teaches_the_small_network(tmp_path):
    (footage := tmp_path / "footage").mkdir()
    for number, photograph in enumerate((PALACE, FLOWER)):
        pan(footage / f"day {number}.mp4", photograph, 4)
    labels = "pagoda, flower <b>, tunnel"
    report = teach(footage, tmp_path / "model.edgescene", labels=labels)
    taught = load(tmp_path / "model.edgescene")
    assert ({*taught.labels}, taught.is_large) == ({*labels.split(", ")}, False)
    assert [taught.classify(each).label for each in (PALACE, FLOWER)] == ["pagoda", "flower <b>"]
    assert "agreement with SigLIP" in str(taught.manifest.accuracy)
    page = report.contact_sheet.read_text()
    assert "Model-labelled" in page
    assert "flower &lt;b&gt;" in page
    assert len(re.findall(r"day \d\.mp4 at", page)) == report.pictures.total() >= 10

    with pytest.raises(InputError, match="sure of fewer than 5"):
        teach(footage / "day 1.mp4", tmp_path / "other", labels="tunnel, beach")
    assert not list(tmp_path.glob("other*"))
