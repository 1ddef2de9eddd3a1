import copy
import os
import shutil
import signal
import subprocess
import time
import unicodedata

import numpy as np
import pytest
from PIL import Image

import edgescene as library
from edgescene.errors import InputError, OutputError
from edgescene.export.onnx_io import verify
from edgescene.features.network import Network
from tests.export.commands import without
from tests.support import (
    BLACK,
    COMMAND,
    FLOWER,
    PALACE,
    ROOT,
    edgescene,
    only_message,
    pan,
    pattern,
    shared,
    teach,
    write_dataset,
    write_video,
)

OLD_MODEL = ROOT / "tests/models/format-1.edgescene"


@pytest.fixture
def data(tmp_path):
    return write_dataset(tmp_path / "data", ["palace", "flower"], 6)


@pytest.mark.parametrize(
    "labels", [["b", "a"], ["1", "2", "10"], ["küche", "10", "=2", "living room", "森林"]], ids=len
)
def test_new_pictures_get_their_folders_name(tmp_path, labels):
    report = teach(write_dataset(tmp_path / "data", labels), tmp_path / "mine.edgescene")
    assert report.manifest.accuracy.top1 >= 0.9
    assert report.manifest.accuracy.pictures == 10 * len(labels)
    model, random = library.load(tmp_path / "mine.edgescene"), np.random.default_rng(1)
    for kind, label in enumerate(labels):
        prediction = model.classify(pattern(kind, random))
        assert (prediction.top(1)[0].label, prediction.setting) == (label, None)
        assert 0.5 < prediction.top(1)[0].confidence < 1
        assert len(prediction.top(5)) == len(labels)
    assert model.classify(BLACK).label == "unknown"


def test_the_command_needs_no_torch_and_reports(data, tmp_path):
    (data / "palace/broken.jpg").write_text("no picture")
    (data / "palace/.DS_Store").write_text("ignored")
    (data / "nothing").mkdir()
    output = tmp_path / "mine.edgescene"
    result = edgescene("export", "--data", data, "--output", output, command=without("torch"))
    assert "Accuracy: 100.0% on 12 pictures (5-fold cross-validation" in result.stdout
    assert result.returncode == 1
    empty, passed_over, found, broken = result.stderr.splitlines()
    assert passed_over.endswith("1 hidden or system")
    assert found.endswith("found 2 labels: flower (6 pictures), palace (7 pictures)")
    assert "nothing: no pictures" in empty
    assert "broken.jpg" in broken
    assert "flower, palace" in edgescene("info", output).stdout


def test_without_the_extra_the_command_says_how_to_get_it(data, tmp_path):
    command = without("sklearn", "scipy", "onnx", "skl2onnx")
    result = edgescene("export", "--data", data, "--output", tmp_path / "m", command=command)
    assert "pip install '.[export]'" in only_message(result)
    assert edgescene("classify", data, command=command).returncode == 0


@pytest.mark.system
def test_the_same_pictures_give_the_same_file(data, tmp_path):
    teach(data, tmp_path / "a")
    teach(data, tmp_path / "from the cache")
    teach(data, tmp_path / "other seed", seed=1)
    afresh = os.environ | {"EDGESCENE_CACHE": str(tmp_path / "empty")}
    edgescene(
        "export", "--data", data.rename(tmp_path / "moved"), "--output", tmp_path / "b", env=afresh
    )
    a, b, cached, other = (
        (tmp_path / name).read_bytes() for name in ("a", "b", "from the cache", "other seed")
    )
    assert a == b == cached != other


def test_a_model_remembers_its_normalizer(data, tmp_path):
    teach(data, tmp_path / "model", normalize="affine")
    model = library.load(tmp_path / "model")
    assert model.manifest.normalize == "affine"
    askew = Image.fromarray(pattern(0, np.random.default_rng(5))).rotate(130, expand=True)
    assert model.classify(askew).top(1)[0].label == "palace"


def test_a_file_that_differs_from_the_fitted_model_is_not_kept(data, tmp_path, monkeypatch):
    faithful = verify.svm_graph

    def spoiled(classifier, **options):
        other = copy.deepcopy(classifier)
        other.svm[-1].intercept_[0] += 0.1
        return faithful(other, **options)

    monkeypatch.setattr(verify, "svm_graph", spoiled)
    shutil.copy(OLD_MODEL, tmp_path / "model")
    with pytest.raises(OutputError, match="differs"):
        teach(data, tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == OLD_MODEL.read_bytes()
    assert sorted(each.name for each in tmp_path.iterdir()) == ["data", "model"]


def test_a_label_taught_from_blank_pictures_is_not_overruled(data, tmp_path):
    (data / "lights off").mkdir()
    for level in range(3):
        Image.fromarray(BLACK + level).save(data / f"lights off/{level}.png")
    report = teach(data, tmp_path / "model")
    assert library.load(tmp_path / "model").classify(BLACK).label == "lights off"
    assert "nothing of flower, lights off" in report.manifest.accuracy.method


def test_accents_from_a_mac_are_composed(data, tmp_path):
    (data / "palace").rename(data / unicodedata.normalize("NFD", "küche"))
    assert teach(data, tmp_path / "model").manifest.labels == ("flower", "küche")


def test_data_that_cannot_teach_is_refused(data, tmp_path):
    with pytest.raises(InputError, match="0 labels"):
        teach(data / "palace", tmp_path / "model")
    (data / "flower").rename(data / "unknown")
    with pytest.raises(InputError, match="reserved"):
        teach(data, tmp_path / "model")
    (data / "single").mkdir()
    (data / "unknown/0.jpg").rename(data / "single/0.jpg")
    shutil.rmtree(data / "unknown")
    with pytest.raises(InputError, match="1 label;"):
        teach(data, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_copies_cannot_make_meaningless_labels_look_learnable(tmp_path):
    paths = sorted(shared("data/scene8/street").iterdir())[:40]
    for number, path in enumerate(paths):
        folder = tmp_path / "data" / "ab"[number % 2]
        folder.mkdir(parents=True, exist_ok=True)
        with Image.open(path) as picture:
            for quality in (80, 90, 95):
                picture.save(folder / f"{number}-{quality}.jpg", quality=quality)
    with pytest.raises(InputError, match=r"no better than chance.*mixed up"):
        teach(tmp_path / "data", tmp_path / "model")


def test_a_new_label_costs_only_its_own_pictures(data, tmp_path, monkeypatch):
    teach(data, tmp_path / "model", copies=1)
    (data / "stripes").mkdir()
    for number in range(3):
        Image.fromarray(pattern(2, np.random.default_rng(90 + number))).save(
            data / f"stripes/{number}.png"
        )
    runs, describe = [], Network.describe
    monkeypatch.setattr(Network, "describe", lambda *each: runs.append(1) or describe(*each))
    assert teach(data, tmp_path / "model", copies=1).pictures["stripes"] == 3
    assert 6 <= len(runs) <= 3 * 3 + 3 * 2  # with second looks, and the check of the file


def test_a_cache_that_was_cut_short_is_made_again(data, tmp_path, monkeypatch):
    monkeypatch.setenv("EDGESCENE_CACHE", str(tmp_path / "cache"))
    teach(data, tmp_path / "a", copies=0)
    for index, entry in enumerate((tmp_path / "cache/work").iterdir()):
        entry.write_bytes(entry.read_bytes()[: 300 * index])
    teach(data, tmp_path / "b", copies=0)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("kernel", ["rbf", "hik"])
@pytest.mark.parametrize("labels", ["ab", "abc"])
def test_other_kernels(tmp_path, kernel, labels):
    report = teach(write_dataset(tmp_path / "data", labels, 6), tmp_path / "model", kernel=kernel)
    assert report.manifest.accuracy.top1 > 0.9
    assert library.load(tmp_path / "model").classify(FLOWER).top(1)[0].label == "b"


def test_untaught_scenes_are_unknown_unless_that_is_turned_off(data, tmp_path):
    untaught = [pattern(kind, np.random.default_rng(0)) for kind in (2, 3, 4)]
    teach(data, tmp_path / "model")
    model = library.load(tmp_path / "model")
    assert [model.classify(each).label for each in (*untaught, PALACE)] == [
        *["unknown"] * 3,
        "palace",
    ]
    teach(data, tmp_path / "model", unknown=False)
    model = library.load(tmp_path / "model")
    assert "unknown" not in [model.classify(each).label for each in untaught]
    assert model.classify(BLACK).label == "unknown"


def test_videos_and_photos_teach_together(data, tmp_path):
    shutil.rmtree(data / "flower")
    pan(data / "flower.mp4", FLOWER)
    pan(data / "palace/walk.mkv", PALACE)
    still = pattern(3, np.random.default_rng(0))
    write_video(data / "still.mp4", [(still * 0, 1, 5), (still, 8, 5)])
    report = teach(data, tmp_path / "model")
    assert report.pictures["still"] == 3
    assert report.pictures["flower"] >= 8
    assert report.pictures["palace"] >= 6 + 8
    assert (
        "optimistic, as little or nothing of flower, still comes" in report.manifest.accuracy.method
    )
    model = library.load(tmp_path / "model")
    assert [model.classify(each).label for each in (FLOWER, PALACE, BLACK)] == [
        "flower",
        "palace",
        "unknown",
    ]


@pytest.mark.system
def test_record_collects_varied_frames_that_export_keeps_together(tmp_path):
    places = tmp_path / "places"
    pan(tmp_path / "walk.mp4", FLOWER, seconds=2)
    write_video(tmp_path / "still.mp4", [(PALACE, 1.2, 5)])
    for label, clip, count in [("blume", "walk.mp4", 4), ("küche", "still.mp4", 3)]:
        result = edgescene("record", label, "--source", tmp_path / clip, "--data", places)
        assert (f"Saved {count} pictures" in result.stdout, result.stderr) == (True, "")
    assert len(list(places.glob("küche/recording-*/*.jpg"))) == 3
    assert (
        "nothing of blume, küche comes"
        in teach(places, tmp_path / "model").manifest.accuracy.method
    )
    assert "cannot name a folder" in only_message(edgescene("record", "../up", "--sample"), 2)


def test_a_recipe_states_it_all_and_options_override_it(data, tmp_path):
    (tmp_path / "recipe.toml").write_text(
        'data = "data"\noutput = "mine.edgescene"\nkernel = "rbf"\nc = 2\n'
        '[settings]\nflower = "outdoor"'
    )
    assert edgescene("export", tmp_path / "recipe.toml", "--kernel", "hik").returncode == 0
    model = library.load(tmp_path / "mine.edgescene")
    assert "histogram-intersection SVM, one against all, C=2" in model.manifest.classifier
    assert model.classify(FLOWER).setting == "outdoor"


def test_an_interrupted_export_leaves_the_old_model_whole(tmp_path):
    data, output = write_dataset(tmp_path / "data", "abc", 15), tmp_path / "model"
    shutil.copy(OLD_MODEL, output)
    afresh = os.environ | {"EDGESCENE_CACHE": str(tmp_path / "cache")}
    with subprocess.Popen(
        [*COMMAND, "export", "--data", data, "--output", output], env=afresh
    ) as run:
        while not (tmp_path / "cache").exists() and run.poll() is None:
            time.sleep(0.02)
        run.send_signal(signal.SIGTERM)
    assert run.returncode == 130
    assert output.read_bytes() == OLD_MODEL.read_bytes()
    assert sorted(each.name for each in tmp_path.iterdir()) == ["cache", "data", "model"]
