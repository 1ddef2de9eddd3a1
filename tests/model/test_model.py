import json
import pickle
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import edgescene
from edgescene import ModelFileError
from edgescene.model.archive import BUILTIN
from tests.support import BLACK, FLOWER, PALACE


def altered(path, member, change):
    with zipfile.ZipFile(BUILTIN) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = change(source.read(name)) if name == member else source.read(name)
            if content is not None:
                target.writestr(name, content)
    return path


def with_manifest(path, **fields):
    return altered(path, "manifest.json", lambda text: json.dumps(json.loads(text) | fields))


def test_a_prediction_is_consistent(model):
    prediction = model.classify(PALACE)
    top = prediction.top(5)
    assert top[0] == (prediction.label, prediction.confidence)
    assert [guess.confidence for guess in top] == sorted(prediction.probabilities)[:-6:-1]
    assert prediction.probabilities.sum() == pytest.approx(1, abs=1e-5)
    assert prediction.setting == "outdoor"


def test_arrays_images_and_paths_agree(model, tmp_path):
    Image.fromarray(PALACE).save(tmp_path / "palace.png")
    frame = edgescene.Frame.from_bgr(PALACE[..., ::-1])
    for picture in (
        Image.fromarray(PALACE),
        tmp_path / "palace.png",
        f"{tmp_path}/palace.png",
        frame,
    ):
        assert model.classify(picture) == model.classify(PALACE)


def test_no_state_is_kept_and_threads_may_share_a_model(model):
    pictures = [PALACE.copy(), FLOWER.copy()] * 20
    alone = [model.classify(picture) for picture in pictures[:2]]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.classify, pictures)) == alone * 20
    np.testing.assert_array_equal(pictures[0], PALACE)


def test_blank_frames_are_unknown_but_dim_scenes_are_not(model):
    covered = np.random.default_rng(0).normal(12, 4, BLACK.shape).clip(0).astype(np.uint8)
    for picture in (BLACK, BLACK + 255, BLACK + np.uint8([200, 0, 0]), covered, BLACK[:1, :1]):
        prediction = model.classify(picture)
        assert (prediction.label, prediction.setting) == ("unknown", None)
        assert prediction.top(1)[0].label in model.labels
    assert model.classify(PALACE // 10).label != "unknown"


def test_a_waiting_model_leaves_the_processor_alone():
    model, spent = edgescene.load(threads=2), 0
    for _ in range(5):
        model.classify(PALACE)
        started = time.process_time() - time.thread_time()
        time.sleep(0.05)
        spent += time.process_time() - time.thread_time() - started
    assert spent < 0.02


def test_wrong_arguments_are_the_callers_error(model):
    with pytest.raises(TypeError, match="NoneType"):
        model.classify(None)
    with pytest.raises(ValueError, match="auto, none"):
        edgescene.load(normalize="sideways")
    with pytest.raises(TypeError, match="Mount"):
        edgescene.load(mount=90)
    with pytest.raises(TypeError, match="float"):
        edgescene.load(threads=1.5)
    with pytest.raises(ValueError, match="0 or more"):
        model.classify(PALACE).top(-1)
    with pytest.raises(ValueError, match="need a source"):
        next(edgescene.events(model, ca="camera.pem"))


def test_a_model_can_be_pickled_with_its_settings():
    model = edgescene.load(normalize="none", mount=edgescene.Mount(rotate=90))
    copy = pickle.loads(pickle.dumps(model))
    assert copy.classify(PALACE) == model.classify(PALACE) != edgescene.load().classify(PALACE)


def test_a_newer_format_says_to_upgrade(tmp_path):
    with pytest.raises(ModelFileError, match=r"format 99.*upgrade edgescene"):
        edgescene.load(with_manifest(tmp_path / "new", format_version=99, labels=None))


def test_a_graph_too_new_for_the_runtime_says_to_upgrade_it(tmp_path):
    onnx = pytest.importorskip("onnx")

    def from_the_future(content):
        graph = onnx.load_from_string(content)
        graph.ir_version = 99
        return graph.SerializeToString()

    with pytest.raises(ModelFileError, match=r"too new for onnxruntime \d.*99.*upgrade"):
        edgescene.load(altered(tmp_path / "new", "svm.onnx", from_the_future))


@pytest.mark.parametrize(
    "fields",
    [
        {"labels": ["too", "few"]},
        {"labels": list(range(63))},
        {"labels": ["same"] * 63},
        {"networks": [{"name": "builtin"}]},
        {"networks": []},
        {"setting_votes": 0},
        {"normalize": "sideways"},
        {"settings": {"kitchen": "under water"}},
        {"accuracy": {}},
    ],
    ids=str,
)
def test_a_manifest_that_does_not_fit_is_refused(tmp_path, fields):
    with pytest.raises(ModelFileError, match="damaged"):
        edgescene.load(with_manifest(tmp_path / "odd", **fields))


@pytest.mark.parametrize("member", ["manifest.json", "network1.int8.onnx", "svm.onnx"])
@pytest.mark.parametrize("content", [None, b"", b"[]"])
def test_a_missing_or_senseless_part_is_refused(tmp_path, member, content):
    with pytest.raises(ModelFileError, match="damaged"):
        edgescene.load(altered(tmp_path / "odd", member, lambda _: content))


@pytest.mark.parametrize("seed", range(10))
def test_a_cut_or_corrupted_copy_is_refused(tmp_path, seed):
    content = bytearray(BUILTIN.read_bytes())
    place = np.random.default_rng(seed).integers(len(content))
    content[place] ^= 1
    (tmp_path / "copy").write_bytes(content[:place] if seed % 2 else content)
    with pytest.raises(ModelFileError, match="damaged"):
        edgescene.load(tmp_path / "copy")
