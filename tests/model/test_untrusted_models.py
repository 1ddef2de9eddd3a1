"""A model file from anyone: it opens or is refused, and reaches nothing outside itself."""

import io
import json
import pickle
import resource
import zipfile

import numpy as np
import onnx
import pytest

from edgescene import ModelFileError, load
from edgescene.export.onnx_io.builder import rename
from edgescene.model.archive import BUILTIN
from tests.support import PALACE, ROOT, edgescene, only_message

# The files in that folder are never remade: they stand for those that users keep.
FORMAT_1 = ROOT / "tests/models/format-1.edgescene"


def members(path=FORMAT_1):
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def written(path, contents, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as zipped:
        for name, content in contents.items():
            zipped.writestr(name, content)
    return path


def test_a_file_that_was_zipped_again_opens(tmp_path):
    again = {"hog-spm/": b"", **members()}
    assert load(written(tmp_path / "model", again, zipfile.ZIP_DEFLATED)).labels


@pytest.mark.parametrize("key", [b"\x0a\x08location", b"\x0a\x88\x00location"])
def test_weights_in_another_file_are_refused(tmp_path, monkeypatch, key):
    monkeypatch.chdir(tmp_path)
    graph = onnx.load_from_string(members(BUILTIN)["svm.onnx"])
    onnx.save(graph, "svm.onnx", save_as_external_data=True, location="secrets", size_threshold=999)
    content = (tmp_path / "svm.onnx").read_bytes()
    assert b"\x0a\x08location" in content
    # A padded length takes its extra byte from the file's name, so the other lengths hold.
    name = b"secrets"[: 17 - len(key)]
    (tmp_path / "secrets").rename(name.decode())
    content = content.replace(
        b"\x0a\x08location\x12\x07secrets", key + bytes([18, len(name)]) + name
    )
    assert onnx.load_from_string(content).graph.initializer
    with pytest.raises(ModelFileError, match="names another file"):
        load(written(tmp_path / "model", members(BUILTIN) | {"svm.onnx": content}))


def test_a_tensor_may_be_called_location(tmp_path):
    graph = onnx.load_from_string(members()["svm.onnx"])
    rename(graph.graph, "features", "location")
    renamed = written(tmp_path / "model", members() | {"svm.onnx": graph.SerializeToString()})
    assert load(renamed).classify(PALACE) == load(FORMAT_1).classify(PALACE)


def test_paths_in_the_zip_are_never_followed(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    load(written(tmp_path / "model", members() | {"../out": b"x", f"{tmp_path}/out": b"x"}))
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["here", "model"]


def test_a_pickle_is_never_run(tmp_path):
    class Planted:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    np.save(saved := io.BytesIO(), np.array([Planted()]), allow_pickle=True)
    for content in (saved.getvalue(), pickle.dumps(Planted())):
        with pytest.raises(ModelFileError, match="damaged"):
            load(written(tmp_path / "model", members() | {"hog-spm/words.npy": content}))
    assert not (tmp_path / "ran").exists()


def test_a_file_that_unpacks_to_far_more_is_refused_in_little_memory(tmp_path):
    contents = members() | {"svm.onnx": bytes(200_000_000)}
    path = written(tmp_path / "model", contents, zipfile.ZIP_DEFLATED)

    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (190_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    assert "50 times its size" in only_message(edgescene("info", path, preexec_fn=capped))


def is_usable(path):
    """False if the file is refused. One that is not must give a sound prediction."""
    try:
        model = load(path)
        prediction = model.classify(PALACE[::4, ::4])
    except ModelFileError:
        return False
    assert prediction.label in (*model.labels, "unknown")
    assert np.isfinite([prediction.confidence, *prediction.probabilities]).all()
    assert prediction.roll is None or abs(prediction.roll) <= 180
    return True


def with_manifest(path, manifest):
    return written(path, members() | {"manifest.json": json.dumps(manifest)})


def test_every_field_of_the_manifest_is_required(tmp_path):
    manifest = json.loads(load(FORMAT_1).manifest.to_json()) | {"format_version": 2}
    del manifest["mount"], manifest["fixed_view"]  # only a model for one camera has them
    assert is_usable(with_manifest(tmp_path / "model", manifest))
    (network,) = manifest["networks"]
    for table in (manifest, manifest["accuracy"], network, network["preprocessing"]):
        for key in list(table):
            value = table.pop(key)
            with pytest.raises(ModelFileError, match=f"missing.*{key}"):
                load(with_manifest(tmp_path / "model", manifest))
            table[key] = value


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"oldest_runtime": "1.1000"}, r"it needs 1\.1000\); upgrade onnxruntime"),
        ({"blank_is_unknown": "no"}, "damaged.*blank_is_unknown"),
    ],
)
def test_a_refused_manifest_names_its_cause(tmp_path, fields, cause):
    manifest = json.loads(members()["manifest.json"]) | fields
    with pytest.raises(ModelFileError, match=cause):
        load(with_manifest(tmp_path / "model", manifest))


@pytest.mark.parametrize("seed", range(4))
def test_any_value_anywhere_in_the_manifest(tmp_path, seed):
    random, contents = np.random.default_rng(seed), members()
    odd = [None, True, -1, 0, 0.5, 10**30, float("nan"), "", "gist", "../x", [], [[]], {}, {"a": 1}]
    outcomes = set()
    for _ in range(40):
        manifest = holder = json.loads(contents["manifest.json"])
        while True:
            keys = list(holder) if isinstance(holder, dict) else range(len(holder))
            key = keys[random.integers(len(keys))]
            if not (holder[key] and isinstance(holder[key], dict | list)) or random.random() < 0.3:
                break
            holder = holder[key]
        holder[key] = odd[random.integers(len(odd))]
        outcomes.add(is_usable(with_manifest(tmp_path / "model", manifest)))
    assert outcomes == {True, False}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("member", ["network1.onnx", "svm.onnx", "hog-spm/words.npy"])
def test_any_bytes_changed_in_a_part(tmp_path, member):
    random, contents = np.random.default_rng(0), members()
    outcomes = set()
    for _ in range(40):
        content = bytearray(contents[member])
        reach = min(int(random.choice([200, 10**9])), len(content))  # structure lies at the ends
        for place in random.integers(-reach, reach, 3):
            content[place] = random.integers(256)
        outcomes.add(is_usable(written(tmp_path / "model", contents | {member: bytes(content)})))
    assert outcomes == {True, False}
