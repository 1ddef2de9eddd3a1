"""What a capable user builds in an afternoon: stock MobileNetV4-small with a linear head."""

import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from edgescene.features.session import Session
from export.builtin.student import STUDENT
from export.builtin.teacher import DEVIATION, MEAN

os.environ["CI"] = "true"  # OpenVINO's switch for sending no usage reports
import openvino

_SIZE = 224
_MEAN = tuple(255 * np.array(MEAN))
_STRENGTHS = (0.001, 0.003, 0.01, 0.03)


class _Stock(torch.nn.Module):
    """blobFromImage has one scale for all channels, so the deviations go into the first layer."""

    def __init__(self) -> None:
        super().__init__()
        self.network = timm.create_model(STUDENT, pretrained=True, num_classes=0)
        self.network.conv_stem.weight.data /= torch.tensor(DEVIATION).view(1, 3, 1, 1)

    def forward(self, blob: torch.Tensor) -> torch.Tensor:
        return self.network(blob)


class Peer:
    def __init__(self, train: dict[Path, str], tune: dict[Path, str]) -> None:
        """The head learns from `train`, with the regularization that does best on `tune`."""
        example = (torch.zeros(1, 3, _SIZE, _SIZE),)
        program = torch.onnx.export(_Stock().eval(), example, verbose=False)
        graph = program.model_proto.SerializeToString()
        core = openvino.Core()
        settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
        request = core.compile_model(core.read_model(graph), "CPU", settings).create_infer_request()
        self.runtimes: dict[str, Callable[[np.ndarray], np.ndarray]] = {
            "ONNX Runtime": Session(graph),
            "OpenVINO": lambda blob: request.infer([blob], share_inputs=True)[0],
        }

        features, tune_features = self._features(train), self._features(tune)
        heads = [
            make_pipeline(StandardScaler(), LogisticRegression(C=c, max_iter=1000)).fit(
                features, list(train.values())
            )
            for c in _STRENGTHS
        ]
        scaler, head = max(heads, key=lambda each: each.score(tune_features, list(tune.values())))
        self._labels = head.classes_
        self._weights = (head.coef_ / scaler.scale_).astype(np.float32)
        self._bias = head.intercept_ - self._weights @ scaler.mean_

    def classify(self, bgr: np.ndarray, runtime: str = "ONNX Runtime") -> str:
        features = self.runtimes[runtime](_blob(bgr))[0]
        return self._labels[(self._weights @ features + self._bias).argmax()]

    def _features(self, pictures: dict[Path, str]) -> np.ndarray:
        network = self.runtimes["ONNX Runtime"]
        return np.concatenate([network(_blob(cv2.imread(str(path)))) for path in pictures])


def _blob(bgr: np.ndarray) -> np.ndarray:
    return cv2.dnn.blobFromImage(bgr, 1 / 255, (_SIZE, _SIZE), _MEAN, swapRB=True)
