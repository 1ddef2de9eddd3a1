"""The files in tests/models stand for those that users keep, and must keep their meaning."""

import dataclasses
import json
import shutil
import zipfile

import cv2
import numpy as np
import pytest

from edgescene import Mount, Recipe, SettingsError, load
from edgescene.cli.settings import Settings
from edgescene.cli.settings_file import read_settings
from edgescene.export.recipe import InputNormalization
from edgescene.model.archive import read_archive, write_archive
from tests.cameras import calibration
from tests.fixed_camera import HEIGHT, WIDTH, view
from tests.support import BLACK, FLOWER, PALACE, ROOT, edgescene, pattern

FOLDER = ROOT / "tests/models"
PICTURES = {
    "closed": view(False),
    "open": view(True),
    "flower": FLOWER[60:330, 150:480],
    "stripes": pattern(2, np.random.default_rng(1)),
    "black": BLACK,
}
# The label, and the greatest probability, that each file gave when it was made.
ANSWERS = {
    "descriptors": {
        "closed": ("palace", 0.76),
        "flower": ("flower", 0.89),
        "stripes": ("unknown", 0.79),
    },
    "fixed-view": {"closed": ("closed", 0.67), "open": ("open", 0.78), "flower": ("unknown", 0.65)},
    "int8-only": {
        "closed": ("palace", 0.96),
        "flower": ("flower", 0.96),
        "stripes": ("unknown", 0.78),
    },
    "names": {
        "closed": ("palace", 0.94),
        "stripes": ("stripes", 0.81),
        "black": ("lights off", 0.89),
    },
    "plug-in": {
        "closed": ("palace", 0.86),
        "flower": ("flower", 0.88),
        "stripes": ("unknown", 0.75),
    },
    "vocabulary": {
        "closed": ("monument", 0.99),
        "flower": ("garden", 0.97),
        "black": ("unknown", 1),
    },
}


@pytest.fixture
def example_plugin(tmp_path, monkeypatch):
    """What pip would install of examples/plugin."""
    (info := tmp_path / "my_lab-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-lab\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[edgescene.descriptors]\nslopes = my_lab:slopes\n"
        "[edgescene.normalizers]\ntrim = my_lab:trim\n"
    )
    shutil.copy(ROOT / "examples/plugin/my_lab.py", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def members(path):
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_each_format_opens_whole(version):
    model = load(FOLDER / f"format-{version}.edgescene")
    assert model.manifest.format_version == version
    assert model.manifest.tells_upside_down == (version == 2)
    assert model.manifest.descriptors == ("lbp-uniform", "hog-spm")
    for picture, label, setting in ((PALACE, "palace", "outdoor"), (FLOWER, "küche", "indoor")):
        prediction = model.classify(picture[60:330, 150:480])
        assert (prediction.label, prediction.setting) == (label, setting)
        assert prediction.confidence > 0.8


@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_gives_the_answers_that_it_gave(name, tmp_path, example_plugin):
    lens = calibration(tmp_path / "lens.yml", fisheye=False) if name == "fixed-view" else None
    model = load(FOLDER / f"format-2-{name}.edgescene", mount=Mount(lens=lens))
    for picture, (label, probability) in ANSWERS[name].items():
        prediction = model.classify(cv2.resize(PICTURES[picture], (WIDTH, HEIGHT)))
        assert prediction.label == label
        assert max(prediction.probabilities) == pytest.approx(probability, abs=0.05)


def test_a_kept_model_still_has_its_names():
    model = load(FOLDER / "format-2-vocabulary.edgescene", labels=["stripes", "checks"])
    assert model.classify(PICTURES["stripes"]).label == "stripes"


@pytest.mark.parametrize("name", ANSWERS)
def test_every_field_and_member_is_read(name, tmp_path):
    write_archive(tmp_path / "again", read_archive(file := FOLDER / f"format-2-{name}.edgescene"))
    kept, again = members(file), members(tmp_path / "again")
    stated, read = (json.loads(each.pop("manifest.json")) for each in (kept, again))
    assert kept == again and stated.items() <= read.items()


def test_every_field_that_can_vary_does_so_among_the_files():
    """If this fails for a new field, add a file that uses it."""
    manifests = [read_archive(file).manifest for file in FOLDER.glob("*.edgescene")]
    networks = [network for manifest in manifests for network in manifest.networks]
    mounts = [manifest.mount for manifest in manifests if manifest.mount]
    for parts in (manifests, networks, mounts):
        for name in {field.name for field in dataclasses.fields(parts[0])} - {"oldest_runtime"}:
            assert len({repr(getattr(part, name)) for part in parts}) > 1, name


def test_a_settings_file_of_the_first_release(tmp_path):
    lens = calibration(tmp_path / "lens.yml", fisheye=False)
    shutil.copy(FOLDER / "settings-0.1.0.toml", tmp_path / "settings.toml")
    assert read_settings(tmp_path / "settings.toml") == Settings(
        source="rtsp://user:password@127.0.0.1/live", model=tmp_path / "format-1.edgescene",
        format="jsonl", every_frame=True, fps=2, duration=60, normalize="outline", threads=2,
        min_scene=5, video_fps=30, mqtt="mqtts://user:password@127.0.0.1",
        mqtt_ca=tmp_path / "ca.pem", name="Front door",
        on_change='logger "now in $EDGESCENE_LABEL"',
        snapshots=tmp_path / "snapshots", snapshot_limit=50, preview=True,
        preview_address="127.0.0.1:8000", preview_token="eight or more",
        mount=Mount(180, "horizontal", (0, 0, 1, 0.8), lens),
    )  # fmt: skip


def test_a_recipe_of_the_first_release():
    assert Recipe.read(FOLDER / "recipe-0.1.0.toml") == Recipe(
        FOLDER / "tour.csv", FOLDER / "rooms.edgescene", f"{FOLDER / 'own.onnx'}+gist", "rbf", c=3,
        normalize="none", copies=2, unknown=False, int8=True, seed=7,
        settings={"kitchen": "indoor"}, mount=Mount(180, region=(0, 0, 1, 0.8)),
        onnx=InputNormalization(96, (0.5,) * 3, (0.25,) * 3, "bgr"),
    )  # fmt: skip


def test_a_model_that_was_taught_through_a_lens_is_only_described_without_it():
    with pytest.raises(SettingsError, match="--lens"):
        load(file := FOLDER / "format-2-fixed-view.edgescene")
    result = edgescene("info", file)
    assert "needs its --lens" in result.stdout and not result.stderr
