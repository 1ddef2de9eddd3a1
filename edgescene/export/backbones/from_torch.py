"""A torch module as an ONNX graph, checked against torch on real pictures."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np
import onnx
import torch

from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.errors import OutputError
from edgescene.export.onnx_io.builder import OPSET, finished
from edgescene.export.recipe import InputNormalization
from edgescene.features.network import Network
from edgescene.sources.images.reader import read_image
from edgescene.sources.live.demo import PHOTOGRAPH

_TOLERANCE = 2e-3  # of the features' length


class Standardize(torch.nn.Module):
    """The first layer of every converted network."""

    def __init__(self, scale: InputNormalization) -> None:
        super().__init__()
        self._mean = 255 * torch.tensor(scale.mean).view(1, 3, 1, 1)
        self._gain = 1 / (255 * torch.tensor(scale.deviation).view(1, 3, 1, 1))

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        """Bring RGB in 0..255 to the network's mean and deviation."""
        return (picture - self._mean) * self._gain


def converted(
    module: torch.nn.Module, size: int, outputs: Sequence[str] = ("features",)
) -> onnx.ModelProto:
    """Export a module that takes RGB in 0..255, as (1, 3, size, size)."""
    with _quiet():
        program = torch.onnx.export(
            module.eval(),
            (torch.zeros(1, 3, size, size),),
            input_names=["picture"],
            output_names=list(outputs),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    return model


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the exporter's warnings, which are for those who write modules."""
    loggers = [*map(logging.getLogger, ("torch.onnx", "onnxscript"))]
    with ExitStack() as restoring, warnings.catch_warnings(action="ignore"):
        for logger in loggers:
            restoring.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        yield


def checked(
    model: onnx.ModelProto,
    module: torch.nn.Module,
    frames: Sequence[Frame],
    tolerance: float = _TOLERANCE,
) -> bytes:
    """Serialize `model`, and raise `OutputError` unless it gives the features of `module`."""
    graph = finished(model)
    network = Network(graph)
    for frame in (read_image(PHOTOGRAPH), *frames):
        (picture,) = network.prepare(frame, full_frame_view(frame)[None])
        with torch.no_grad():
            outputs = module(torch.from_numpy(picture)[None])
        expected = (outputs[0] if isinstance(outputs, tuple) else outputs)[0].numpy()
        features = network.describe(picture).features
        gap = np.linalg.norm(features - expected) / np.linalg.norm(expected)
        if not gap <= tolerance:
            raise OutputError(
                f"as ONNX the network differs from torch by {gap:.1%}; choose another, or upgrade"
                " torch and onnxruntime"
            )
    return graph
