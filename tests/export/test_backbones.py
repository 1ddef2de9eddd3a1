"""Networks that need no torch: the user's own ONNX file, and the 8-bit graphs."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import edgescene as library
from edgescene.errors import SettingsError
from edgescene.export.backbones.user_onnx import adapted
from edgescene.export.onnx_io.builder import Builder
from edgescene.export.quantize.equalize import equalize
from edgescene.export.quantize.gptq import round_weights
from edgescene.export.recipe import InputNormalization
from edgescene.features.network import Network
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model
from tests.export.commands import without
from tests.support import (
    FLOWER,
    PALACE,
    crop,
    edgescene,
    shrunk,
    teach,
    write_dataset,
)


def tiny_network(path, shape=("batch", 3, 48, 48), opset=13):
    """Convolutions with a residual sum, whose channels differ widely in range."""
    random = np.random.default_rng(0)
    picture = helper.make_tensor_value_info("input", TensorProto.FLOAT, shape)
    graph = helper.make_graph([], "tiny", [picture], [])
    add, last = Builder(graph, "layer"), shape[-1] == 3

    def convolved(tensor, inputs, **settings):
        weights = random.normal(size=(32, inputs, 3, 3)) * np.exp(random.normal(size=(32, 1, 1, 1)))
        return add(
            "Conv", tensor, weights / inputs, random.normal(size=32), pads=[1] * 4, **settings
        )

    first = add(
        "Relu",
        convolved(
            add("Transpose", "input", perm=[0, 3, 1, 2]) if last else "input", 3, strides=[2, 2]
        ),
    )
    inner = add("Relu", convolved(first, 1, group=32))
    result = add("Relu", convolved(add("Add", first, convolved(inner, 32)), 32))
    result = add("Transpose", result, perm=[0, 2, 3, 1]) if last else result
    graph.output.append(helper.make_tensor_value_info(result, TensorProto.FLOAT, None))
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), path)
    return path


@pytest.fixture(scope="module")
def pictures():
    random = np.random.default_rng(0)
    return [
        shrunk(crop(each, random), 48).transpose(2, 0, 1).copy() for each in (PALACE, FLOWER) * 8
    ]


def features(graph, pictures):
    network = Network(graph if isinstance(graph, bytes) else graph.SerializeToString())
    return np.array([network.describe(each).features for each in pictures])


def test_layout_size_and_scale_are_fitted(tmp_path, pictures):
    first = features(adapted(tiny_network(tmp_path / "a.onnx"), InputNormalization()), pictures)
    last = adapted(tiny_network(tmp_path / "b.onnx", (1, "h", "w", 3)), InputNormalization(size=48))
    np.testing.assert_allclose(features(last, pictures), first, rtol=1e-3, atol=1e-3)
    raw = adapted(
        tmp_path / "a.onnx",
        InputNormalization(mean=(0, 0, 0), deviation=(1 / 255,) * 3, channels="bgr"),
    )
    mean, deviation = (
        np.float32(each)[:, None, None]
        for each in (InputNormalization.mean, InputNormalization.deviation)
    )
    by_hand = [((each / 255 - mean) / deviation)[::-1].copy() for each in pictures]
    np.testing.assert_allclose(features(raw, by_hand), first, rtol=1e-3, atol=1e-3)


def test_nodes_may_be_out_of_order(tmp_path, pictures):
    model = onnx.load(tiny_network(tmp_path / "a.onnx"))
    model.graph.node.reverse()
    onnx.save(model, tmp_path / "b.onnx")
    a, b = (adapted(tmp_path / name, InputNormalization()) for name in ("a.onnx", "b.onnx"))
    np.testing.assert_allclose(features(b, pictures), features(a, pictures), 1e-4, 1e-4)


def test_a_file_that_cannot_serve_says_why(tmp_path):
    (tmp_path / "text.onnx").write_text("no network")
    for path, cause in [
        (tmp_path / "text.onnx", "cannot be used"),
        (tiny_network(tmp_path / "wide.onnx", (1, 3, 48, 64)), "must take a square"),
        (tiny_network(tmp_path / "new.onnx", opset=23), "opset 23"),
    ]:
        with pytest.raises(SettingsError, match=cause):
            adapted(path, InputNormalization())


def test_equalizing_changes_no_feature_and_careful_rounding_beats_the_plain_kind(
    tmp_path, pictures
):
    graph = adapted(tiny_network(tmp_path / "a.onnx"), InputNormalization())
    exact, model = features(graph, pictures), onnx.load_from_string(graph)
    equalize(model, pictures)
    assert model.SerializeToString() != graph
    np.testing.assert_allclose(features(model, pictures), exact, rtol=1e-3, atol=1e-3)

    plain = onnx.load_from_string(model.SerializeToString())
    for weight in (each for each in plain.graph.initializer if each.dims[-1:] == [3]):
        values = onnx.numpy_helper.to_array(weight)
        step = np.abs(values).max(axis=(1, 2, 3), keepdims=True) / 127
        weight.CopyFrom(onnx.numpy_helper.from_array((values / step).round() * step, weight.name))
    round_weights(model, pictures[:8], 127)
    errors = [np.linalg.norm(features(each, pictures[8:]) - exact[8:]) for each in (model, plain)]
    assert 0 < errors[0] < errors[1] / 2


@pytest.mark.system
def test_an_own_network_joined_with_the_built_in_one_and_quantized(tmp_path):
    data, network = write_dataset(tmp_path / "data", "abc", 5), tiny_network(tmp_path / "tiny.onnx")
    options = ["--features", f"builtin+{network}", "--int8", "--output", tmp_path / "model"]
    result = edgescene("export", "--data", data, *options, command=without("torch"))
    assert "Both are kept" in result.stdout
    assert result.returncode == 0
    assert "ImageNet's mean" in result.stderr
    archive = read_archive(tmp_path / "model")
    assert [(each.name, each.has_int8) for each in archive.manifest.networks] == [
        ("builtin", True),
        ("tiny.onnx", True),
    ]
    float32, int8 = (Model(archive, int8=each).classify(FLOWER) for each in (False, True))
    assert 0 < np.abs(float32.probabilities - int8.probabilities).max() < 0.05


def test_another_network_alone_still_knows_which_way_is_up(tmp_path):
    data, network = write_dataset(tmp_path / "data", "ab", 5), tiny_network(tmp_path / "tiny.onnx")
    teach(data, tmp_path / "model", features=str(network))
    prediction = library.load(tmp_path / "model").classify(np.rot90(PALACE))
    assert prediction.top(1)[0].label == "a"
    assert prediction.roll == pytest.approx(-90, abs=10)


def test_without_torch_a_hub_model_says_what_to_install(tmp_path):
    options = ["--data", write_dataset(tmp_path / "data", "ab", 2), "--output", tmp_path / "model"]
    result = edgescene(
        "export", "--features", "dinov2-small", *options, command=without("torch", "timm")
    )
    assert result.returncode == 1
    assert "pip install '.[torch]'" in result.stderr.splitlines()[-1]


def test_both_built_in_graphs_see_much_the_same():
    random = np.random.default_rng(0)
    pictures = [
        shrunk(crop(each, random)).transpose(2, 0, 1).copy() for each in (PALACE, FLOWER) * 3
    ]
    float32, int8 = (features(graph, pictures) for graph in read_archive(BUILTIN).networks[0])
    assert 0 < np.linalg.norm(int8 - float32) < 0.2 * np.linalg.norm(float32)


def test_features_are_not_joined_by_commas(tmp_path):
    with pytest.raises(SettingsError, match=r"join several with \+"):
        teach(write_dataset(tmp_path / "data", "ab", 2), tmp_path / "model", features="lbp,gist")


def test_a_phrase_says_why_it_needs_torch(tmp_path):
    options = "--labels", "a phrase of my own", "--output", tmp_path / "model"
    result = edgescene("export", *options, command=without("torch"))
    assert "`edgescene info --names` lacks" in result.stderr and ".[torch]" in result.stderr
