"""What a capable user builds in an afternoon: a stock network with a linear head."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from edgescene.export.recipe import InputNormalization
from edgescene.features._processor import INT8_PAYS
from edgescene.features.session import Session
from edgescene.util import cache
from edgescene.util.parallel import cores, threaded

MOBILENET, RESNET = "mobilenetv4_conv_small.e2400_r224_in1k", "resnet18.a1_in1k"
_SIZE = 224
_MEAN = tuple(255 * np.array(InputNormalization.mean))
_STRENGTHS = (0.001, 0.003, 0.01, 0.03)
Runtime = Callable[[np.ndarray], np.ndarray]


def blob(bgr: np.ndarray) -> np.ndarray:
    return cv2.dnn.blobFromImage(bgr, 1 / 255, (_SIZE, _SIZE), _MEAN, swapRB=True)


def stock_graph(name: str = MOBILENET) -> bytes:
    if graph := cache.get(key := cache.key_of("peer", name)):
        return graph
    import timm
    import torch

    network = timm.create_model(name, pretrained=True, num_classes=0).eval()
    # blobFromImage has one scale for all channels, so the deviations go into the first layer.
    first = network.get_submodule(network.pretrained_cfg["first_conv"])
    first.weight.data /= torch.tensor(InputNormalization.deviation).view(1, 3, 1, 1)
    example = (torch.zeros(1, 3, _SIZE, _SIZE),)
    program = torch.onnx.export(network, example, input_names=["blob"], verbose=False)
    cache.put(key, graph := program.model_proto.SerializeToString())
    return graph


def in_8_bits(graph: bytes, pictures: Iterable[Path]) -> bytes:
    """By our own quantizer, and with 7-bit weights where that is faster, as our network has."""
    from edgescene.export.quantize.static import quantized

    if not (int8 := cache.get(key := cache.key_of("int8 peer", graph[-99_999:], INT8_PAYS))):
        blobs = [blob(cv2.imread(str(path)))[0] for path in pictures]
        cache.put(key, int8 := quantized(graph, blobs, reduce_range=not INT8_PAYS))
    return int8


def on_onnx_runtime(graph: bytes) -> Runtime:
    session = Session(graph, reduced_range=True)
    return lambda blob: session(blob)[0][0]


def on_openvino(graph: bytes) -> Runtime:
    os.environ["CI"] = "true"  # OpenVINO's switch for sending no usage reports
    import openvino

    core = openvino.Core()
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
    request = core.compile_model(core.read_model(graph), "CPU", settings).create_infer_request()
    return lambda blob: request.infer([blob], share_inputs=True)[0][0]


class Peer:
    """Until it is taught, its head is a random one of the right size, which will do for timing."""

    def __init__(self, graph: bytes, runtime: Callable[[bytes], Runtime] = on_onnx_runtime) -> None:
        self._network, self._name = runtime(graph), cache.key_of(graph[-99_999:])
        width = len(self.features(np.zeros((8, 8, 3), np.uint8)))
        self._labels, self._bias = np.arange(39), np.zeros(39)
        self._weights = np.random.default_rng(0).normal(size=(39, width)).astype(np.float32)

    def features(self, bgr: np.ndarray) -> np.ndarray:
        return self._network(blob(bgr))

    def features_of(self, files: Iterable[Path]) -> np.ndarray:
        files = list(files)
        if not (saved := cache.get(key := cache.key_of(self._name, files))):
            rows = threaded(lambda file: self.features(cv2.imread(str(file))), files, cores(), 16)
            cache.put(key, saved := np.array(list(rows)).tobytes())
        return np.frombuffer(saved, np.float32).reshape(len(files), -1)

    def teach(self, train: dict[Path, str], tune: dict[Path, str]) -> "Peer":
        """With the regularization that does best on `tune`."""
        features, tune_features = self.features_of(train), self.features_of(tune)
        heads = [head(c).fit(features, list(train.values())) for c in _STRENGTHS]
        scaler, best = max(heads, key=lambda each: each.score(tune_features, list(tune.values())))
        self._labels = best.classes_
        self._weights = (best.coef_ / scaler.scale_).astype(np.float32)
        self._bias = best.intercept_ - self._weights @ scaler.mean_
        return self

    def classify(self, bgr: np.ndarray) -> str:
        return self._labels[(self._weights @ self.features(bgr) + self._bias).argmax()]


def head(c: float = 0.01):
    return make_pipeline(StandardScaler(), LogisticRegression(alpha=1 / c, max_iter=1000))
