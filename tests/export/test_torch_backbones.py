"""Hub models and Places-CNNs. The official Places weights cannot be reached from every machine, so
a checkpoint of their format stands in for them, on a local server.
"""

import functools
import hashlib
import http.server
import threading

import numpy as np
import pytest
from PIL import Image

import edgescene
from edgescene.errors import SettingsError
from edgescene.export.backbones import places365
from edgescene.export.transformer import SceneFeatures
from tests.support import FLOWER, PALACE, teach, write_dataset

pytestmark = [pytest.mark.system, pytest.mark.filterwarnings("default")]
LABELS = "".join(f"/p/place{number}/inner {1 + number % 2}\n" for number in range(365))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"), "ab", 3)


def write_checkpoint(folder, depth):
    import torch
    import torchvision

    torch.manual_seed(0)
    network = getattr(torchvision.models, f"resnet{depth}")(num_classes=365)
    with torch.no_grad():
        for _ in range(10):  # gives the batch norms their statistics
            network(torch.randn(2, 3, 64, 64))
    weights = {f"module.{key}": value for key, value in network.state_dict().items()}
    saved = {"epoch": 58, "arch": f"resnet{depth}", "state_dict": weights, "best_prec1": 53.6}
    path = folder / f"resnet{depth}_places365.pth.tar"
    torch.save(saved, path, _use_new_zipfile_serialization=False)
    return path, network.eval()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (folder := tmp_path / "web").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("EDGESCENE_PLACES_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("EDGESCENE_CACHE", str(tmp_path / "cache"))
        yield folder
        server.shutdown()


def test_a_places_cnn_is_downloaded_checked_and_answers_as_its_authors_run_it(
    mirror, tmp_path, monkeypatch
):
    import torch
    from torchvision import transforms

    def export():
        return teach(None, tmp_path / "model", features="places365-resnet18", normalize="none")

    with pytest.raises(SettingsError, match=r"cannot be downloaded.*404"):
        export()
    _, network = write_checkpoint(mirror, 18)
    (mirror / "IO_places365.txt").write_text(LABELS)
    with pytest.raises(SettingsError, match="not the official file"):
        export()
    assert not list((tmp_path / "cache").iterdir())
    for file in mirror.iterdir():
        monkeypatch.setitem(
            places365.FILES, file.name, ("", hashlib.sha256(file.read_bytes()).hexdigest())
        )
    export()

    prepare = [
        transforms.Resize((256, 256)), transforms.CenterCrop(224), transforms.ToTensor(),
        transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]  # fmt: skip
    with torch.no_grad():
        expected = (
            network(transforms.Compose(prepare)(Image.fromarray(PALACE))[None])
            .softmax(1)[0]
            .numpy()
        )
    prediction = edgescene.load(tmp_path / "model").classify(PALACE)
    assert np.corrcoef(prediction.probabilities, expected)[0, 1] > 0.995
    assert prediction.label == f"place{expected.argmax()}/inner"
    outdoor_votes = (prediction.probabilities.argsort()[-10:] % 2).mean()
    assert prediction.setting == ("indoor" if outdoor_votes < 0.5 else "outdoor")


def test_a_local_checkpoint_gives_features(data, tmp_path):
    import torch

    path, _ = write_checkpoint(tmp_path, 50)
    with pytest.raises(SettingsError, match="could run any code"):
        teach(data, tmp_path / "model", features=str(path))
    torch.save(torch.load(path, weights_only=False), path)
    teach(data, tmp_path / "model", features=str(path), copies=0)
    assert edgescene.load(tmp_path / "model").observer.width == 2048
    torch.save({"state_dict": {}}, path)
    with pytest.raises(SettingsError, match="not a Places365"):
        teach(data, tmp_path / "model", features=str(path))


@pytest.mark.parametrize(("name", "width"), [("timm/resnet18.a1_in1k", 512), ("dinov2-small", 768)])
def test_a_hub_model_by_name_in_8_bits(data, tmp_path, name, width):
    report = teach(data, tmp_path / "model", features=name, copies=0, int8=True)
    assert report.int8.accuracy == (1, 1)
    model = edgescene.load(tmp_path / "model")
    assert (model.observer.width, model.classify(FLOWER).top(1)[0].label) == (width, "b")


def test_object_bank_pools_each_objects_map():
    (row,) = SceneFeatures("object-bank").fit_transform([FLOWER])
    whole, quarters, sixteenths = (
        each.reshape(1000, -1) for each in np.split(row[:21_000], [1000, 5000])
    )
    assert row.shape == (42_000,)
    assert np.abs(row).max() < 10  # deviations above the other objects, where raw scores reach 400
    np.testing.assert_array_equal(whole[:, 0], quarters.max(axis=1))
    np.testing.assert_array_equal(whole[:, 0], sixteenths.max(axis=1))
    assert 985 in np.argsort(-whole[:, 0])[:10]  # ImageNet's daisy


def test_a_misspelt_name_gets_the_nearest(data, tmp_path):
    with pytest.raises(SettingsError, match="did you mean 'dinov2-small'"):
        teach(data, tmp_path / "model", features="dino2-small")
