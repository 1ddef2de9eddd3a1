"""Researchers' descriptors and normalizers: as functions, and as a package that pip installs."""

import json
import os
import shutil
import sys
import zipfile

import numpy as np
import pytest

from edgescene import EdgesceneError, Frame, ModelFileError, Mount, Recipe, SettingsError, load
from edgescene.evaluate.evaluation import evaluate_model, evaluate_recipe
from edgescene.export.transformer import SceneFeatures
from edgescene.features.descriptors import Descriptor
from edgescene.normalize.methods import normalizer
from edgescene.util.plugins import register
from tests.support import (
    PALACE,
    ROOT,
    edgescene,
    gap,
    only_message,
    records,
    run,
    seen,
    teach,
    write_dataset,
)

BOX = [(100, 50), (300, 50), (300, 250), (100, 250)]
QUICK = {"normalize": "none", "unknown": False}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"), ["palace", "flower", "stripes"], 5)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The folder into which pip has installed the manual's example."""
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(ROOT / "examples/plugin", folder / "source")
    run(sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", folder / "site", source)
    return folder / "site"


def having(site, *arguments):
    path = os.pathsep.join([str(site), *filter(None, [os.environ.get("PYTHONPATH")])])
    return edgescene(*arguments, env=os.environ | {"PYTHONPATH": path})


def rewritten(source, target, **fields):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        new.writestr("manifest.json", json.dumps(json.loads(old.read("manifest.json")) | fields))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    return target


def test_a_function_is_evaluated_afresh_each_time(data):
    settings = {"weight": 1}

    def roughness(grey):
        steps = [np.abs(np.diff(np.float32(grey), axis=axis)).mean() for axis in (0, 1)]
        # With no weight it still gives the same for noise, on which descriptors are tried.
        return np.log1p(steps) * (settings["weight"] or min(steps) > 50)

    recipe = Recipe(data, "unused.edgescene", features=roughness, **QUICK)
    (good,), _, (useless,) = (
        evaluate_recipe(recipe), settings.update(weight=0), evaluate_recipe(recipe)
    )  # fmt: skip
    assert good.subject.startswith("python:roughness")
    assert useless.accuracy < 0.5 < 0.9 < good.accuracy


def test_functions_join_other_features_and_normalize(data):
    def outside(rgb):
        return np.subtract(BOX, 999)

    recipe = Recipe(
        data, features=["lbp-hf", lambda g: g[0, :3], lambda g: g[1, :4]], normalize=outside
    )
    (result,) = evaluate_recipe(recipe)
    assert result.featurizer.extractor.widths == (38, 3, 4)
    assert all(example.extracted.blank for example in result.answers.examples)
    model = ROOT / "tests/models/format-2.edgescene"
    shutil.copytree(data / "palace", data.with_name("one") / load(model).labels[0])
    (result,) = evaluate_model(model, Recipe(data.with_name("one")), normalize=outside)
    assert result.answers.unknown.all()


def test_a_model_never_holds_a_function(data, tmp_path):
    with pytest.raises(SettingsError, match="install it as a plug-in"):
        teach(data, tmp_path / "model", features=np.mean)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("answer", [BOX, [BOX, BOX], [[200, 0, 100], [0, 200, 50], [0, 0, 1]]])
def test_a_normalizer_answers_in_the_upright_pictures_pixels(answer):
    def spoiling(rgb):
        rgb[:] = 0
        return answer

    expected, shifted = (seen(Frame.from_rgb(PALACE[50:250, x : x + 200])) for x in (100, 101))
    large = np.rot90(PALACE).repeat(2, axis=0).repeat(2, axis=1)
    for frame in (Frame.from_rgb(PALACE), Mount(rotate=90).apply(Frame.from_rgb(large))):
        for view in normalizer(register(spoiling))(frame).views:
            assert gap(seen(frame, view), expected) < gap(shifted, expected) / 2
    assert PALACE.any()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rgb: rgb, r"shape \(426, 640, 3\), not four corners"),
        (lambda rgb: None, "returned None"),
        (lambda rgb: np.zeros((4, 2)), "flat or folded"),
        (lambda rgb: np.diag([1, 0, 1]), "flat or folded"),
        (lambda rgb: np.array(BOX)[[0, 2, 1, 3]], "flat or folded"),
        (lambda rgb: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_faulty_normalizer_is_named(function, message):
    with pytest.raises(EdgesceneError, match=f"normalizer python:lambda.*{message}"):
        normalizer(register(function))(Frame.from_rgb(PALACE))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (np.unique, "256 numbers for one picture"),
        (lambda _: [], "no numbers"),
        (lambda _: np.nan, "NaN"),
    ],
)
def test_a_faulty_descriptor_is_named(function, message):
    with pytest.raises(EdgesceneError, match=message):
        Descriptor(register(function))(PALACE // 2)


@pytest.mark.parametrize("name", ["os:system", "this:s", "python:print"])
@pytest.mark.parametrize("field", ["normalize", "descriptors"])
def test_a_model_file_cannot_name_just_any_code(tmp_path, field, name):
    register(print)
    fields = {field: name if field == "normalize" else [name]}
    with pytest.raises(ModelFileError, match="not installed"):
        load(rewritten(ROOT / "tests/models/format-2.edgescene", tmp_path / "model", **fields))
    assert "this" not in sys.modules


@pytest.mark.system
def test_an_installed_plugin_through_the_commands(site, data, photo, tmp_path):
    site, model = shutil.copytree(site, tmp_path / "site"), tmp_path / "model"
    options = "--features", "builtin+slopes", "--normalize", "trim", "--copies", 0
    assert having(site, "export", "--data", data, *options, "--output", model).returncode == 0
    classify = "classify", data / "flower", "--model", model, "--format", "jsonl"
    assert {each["label"] for each in records(having(site, *classify))} == {"flower"}
    assert having(site, "normalize", photo, tmp_path / "a.png", "--method", "trim").returncode == 0

    assert "'slopes' of the Python package 'my-lab'" in only_message(edgescene(*classify))
    manifest = json.loads(having(site, "info", model, "--format", "json").stdout)
    assert (manifest["descriptors"], manifest["normalize"]) == (["my-lab:slopes"], "my-lab:trim")

    module = site / "my_lab.py"
    module.write_text(module.read_text().replace("np.log1p", "np.sqrt"))
    assert "gives other numbers" in only_message(having(site, *classify))
    module.write_text(module.read_text().replace("np.sqrt(", "np.nan ** (grey.max() == 0) * ("))
    assert "NaN or infinity for a black picture" in only_message(having(site, *classify))


@pytest.mark.system
def test_the_cache_notices_a_change_in_what_a_plugin_imports(site, data, tmp_path):
    site = shutil.copytree(site, tmp_path / "site")
    with (site / "my_lab.py").open("a") as module:
        module.write("\nfrom helper import trim\n")

    def evaluated(side):
        (site / "helper.py").write_text(
            "def trim(rgb):\n"
            "    print('called')\n"
            f"    return [[{side}, 0, 0], [0, {side}, 0], [0, 0, 1]]"
        )
        options = "--data", data, "--features", "slopes", "--normalize", "trim", "--format", "json"
        *calls, summary = having(site, "evaluate", *options, "--threads", 1).stdout.splitlines()
        return len(calls), json.loads(summary)["accuracy"]

    (calls, good), again, (more_calls, poor) = evaluated(200), evaluated(200), evaluated(1)
    assert (calls, again, more_calls) == (15, (0, good), 15) and poor < good


@pytest.mark.system
def test_two_packages_with_one_name(site, tmp_path, monkeypatch):
    (other := tmp_path / "other-1.0.dist-info").mkdir()
    (other / "METADATA").write_text("Name: Other\nVersion: 1.0")
    (other / "entry_points.txt").write_text("[edgescene.descriptors]\nslopes=a:b\ngist=a:b")
    monkeypatch.syspath_prepend(site), monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ValueError, match="write my-lab:slopes or other:slopes"):
        Recipe(features="slopes")
    assert Recipe(features="gist+my-lab:slopes").descriptors == ["gist", "my-lab:slopes"]
    assert SceneFeatures("my-lab:slopes").fit_transform([PALACE]).shape == (1, 16)
    with pytest.raises(EdgesceneError, match="other:slopes cannot be imported"):
        Descriptor("other:slopes")
