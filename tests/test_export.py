import shutil
import sys
import unicodedata

import numpy as np
import onnx
import pytest
from PIL import Image

import edgescene as library
from edgescene.errors import InputError, OutputError
from edgescene.export import save
from edgescene.export.calibration import Calibration, calibrate
from edgescene.export.folds import deal_folds
from edgescene.export.teach import teach
from tests.support import BLACK, edgescene, only_message, pattern, shared, write_dataset


def without(*modules):
    """The command, as it runs where these are not installed."""
    code = f"""
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in {modules}:
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Absent())
from edgescene.cli.main import main
main()"""
    return [sys.executable, "-c", code]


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
        assert (prediction.label, prediction.setting) == (label, None)
        assert 0.5 < prediction.confidence < 1
        assert len(prediction.top(5)) == len(labels)
    assert model.classify(BLACK).label == "unknown"


def test_the_command_needs_no_torch_and_reports(data, tmp_path):
    (data / "palace/broken.jpg").write_text("no picture")
    (data / "palace/.DS_Store").write_text("ignored")
    (data / "nothing").mkdir()
    output = tmp_path / "mine.edgescene"
    result = edgescene("export", "--data", data, "--output", output, command=without("torch"))
    assert "Accuracy: 100.0% on 12 pictures (5-fold cross-validation)" in result.stdout
    assert result.returncode == 1
    empty, broken = result.stderr.splitlines()
    assert "nothing: no pictures" in empty
    assert "broken.jpg" in broken
    assert "flower, palace" in edgescene("info", output).stdout


def test_without_the_extra_the_command_says_how_to_get_it(data, tmp_path):
    command = without("sklearn", "scipy", "onnx", "skl2onnx")
    result = edgescene("export", "--data", data, "--output", tmp_path / "m", command=command)
    assert "pip install '.[export]'" in only_message(result)
    assert edgescene("classify", data, command=command).returncode == 0


def test_the_same_pictures_give_the_same_file(data, tmp_path):
    for name in "ab":
        teach(data, tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_model_remembers_its_normalizer(data, tmp_path):
    teach(data, tmp_path / "model", normalize="affine")
    model = library.load(tmp_path / "model")
    assert model.manifest.normalize == "affine"
    askew = Image.fromarray(pattern(0, np.random.default_rng(5))).rotate(130, expand=True)
    assert model.classify(askew).label == "palace"


def test_a_file_that_differs_from_the_fitted_model_is_not_kept(data, tmp_path, monkeypatch):
    faithful = save.svm_graph

    def spoiled(svm):
        model = onnx.load_from_string(faithful(svm))
        (node,) = [each for each in model.graph.node if each.op_type == "LinearClassifier"]
        next(each for each in node.attribute if each.name == "intercepts").floats[0] += 0.1
        return model.SerializeToString()

    monkeypatch.setattr(save, "svm_graph", spoiled)
    (tmp_path / "model").write_text("the old model")
    with pytest.raises(OutputError, match="differs"):
        teach(data, tmp_path / "model")
    assert (tmp_path / "model").read_text() == "the old model"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["data", "model"]


def test_a_label_taught_from_blank_pictures_is_not_overruled(data, tmp_path):
    (data / "lights off").mkdir()
    for level in range(3):
        Image.fromarray(BLACK + level).save(data / f"lights off/{level}.png")
    report = teach(data, tmp_path / "model")
    assert library.load(tmp_path / "model").classify(BLACK).label == "lights off"
    assert "optimistic, as the pictures of lights off" in report.manifest.accuracy.method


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
    assert teach(tmp_path / "data", tmp_path / "model").manifest.accuracy.top1 < 0.75


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_copies_together_and_every_label_in_training(seed):
    random = np.random.default_rng(seed)
    originals = np.repeat(np.arange(4), random.integers(2, 9, 4))
    copy_of = np.repeat(np.arange(len(originals)), random.integers(1, 4, len(originals)))
    features = random.normal(size=(len(originals), 64))[copy_of]
    labels = [str(label) for label in originals[copy_of]]
    folds = deal_folds(features + random.normal(0, 0.01, features.shape), labels, random).of_picture
    assert len(set(zip(copy_of, folds, strict=True))) == len(originals)
    for fold in range(5):
        assert set(np.array(labels)[folds != fold]) == set("0123")


def test_calibration_finds_the_true_curve():
    random = np.random.default_rng(0)
    margins = random.normal(size=(4000, 1, 5))
    classes = np.array([random.choice(5, p=row) for row in Calibration(4, 1.5)(margins)])
    assert calibrate(margins, classes) == pytest.approx((4, 1.5), rel=0.15)
