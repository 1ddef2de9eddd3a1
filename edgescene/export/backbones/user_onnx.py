"""A user's ONNX network, adapted to our input and output."""

import logging
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto

from edgescene.errors import SettingsError
from edgescene.export.onnx_io.builder import Builder, finished, float_tensor, rename
from edgescene.export.recipe import InputNormalization
from edgescene.features.session import Session
from edgescene.util.files import open_file

log = logging.getLogger(__name__)

_NEWEST_OPSET = 22  # that the oldest supported runtime reads


def adapted(path: Path, scale: InputNormalization | None) -> bytes:
    """Return a graph whose features are the network's first output, averaged over any map."""
    open_file(path).close()
    try:
        model = onnx.load(path, "protobuf")
        size, takes_levels, channels_last = _fit_input(model, scale or InputNormalization())
        _warn_of_scale(path, scale, size, takes_levels)
        del model.graph.output[1:]
        (result,) = Session(finished(model))(np.zeros((1, 3, size, size), np.float32))
        _fit_output(model.graph, result.shape, channels_last)
        return finished(model)
    except Exception as error:  # protobuf, onnx and the runtime each raise their own kinds
        raise SettingsError(
            f"{path}: cannot be used as a network ({error}); export it again"
        ) from error


def _warn_of_scale(
    path: Path, scale: InputNormalization | None, size: int, takes_levels: bool
) -> None:
    """Say what was assumed, and which of the recipe's values the network overrules."""
    usual = InputNormalization()
    if scale is None:
        log.warning(
            "%s: taken to expect RGB%s; a recipe's [onnx] table can state otherwise",
            path,
            "" if takes_levels else " with ImageNet's mean and deviation",
        )
        return
    if scale.size not in (usual.size, size):
        log.warning("%s: takes only %d pixels, so the size under [onnx] is not used", path, size)
    if takes_levels and (scale.mean, scale.deviation) != (usual.mean, usual.deviation):
        log.warning("%s: takes 8-bit levels, so the mean and deviation are not used", path)


def _fit_input(model: onnx.ModelProto, scale: InputNormalization) -> tuple[int, bool, bool]:
    """Put our input in front. Return its size, and if it takes 8-bit levels and channels last."""
    graph = model.graph
    versions = [entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")]
    if (opset := max(versions, default=0)) > _NEWEST_OPSET:
        raise ValueError(f"it has opset {opset}, and a Pi's runtime may read only {_NEWEST_OPSET}")
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [tensor for tensor in graph.input if tensor.name not in weights]
    shape = [axis.dim_value for axis in inputs[0].type.tensor_type.shape.dim] if inputs else []
    if len(inputs) != 1 or len(shape) != 4 or 3 not in (shape[1], shape[3]):
        raise ValueError(
            "it must take one colour picture, as (1, 3, side, side) or (1, side, side, 3)"
        )
    height, width = shape[2:] if shape[1] == 3 else shape[1:3]
    if height != width:
        raise ValueError(f"it takes {width}x{height}, and must take a square")
    size = int(height or scale.size)

    name, kind = inputs[0].name, inputs[0].type.tensor_type.elem_type
    del graph.input[:]
    graph.input.append(float_tensor("edgescene_picture", [1, 3, size, size]))
    add, tensor = Builder(graph, "edgescene_before", 0), "edgescene_picture"
    if scale.channels == "bgr":
        tensor = add("Gather", tensor, [2, 1, 0], axis=1)
    if kind != TensorProto.UINT8:
        mean, deviation = 255.0 * np.reshape([scale.mean, scale.deviation], (2, 1, 3, 1, 1))
        tensor = add("Div", add("Sub", tensor, mean), deviation)
    if shape[1] != 3:
        tensor = add("Transpose", tensor, perm=[0, 2, 3, 1])
    rename(graph, add("Cast", tensor, to=kind), name)
    return size, kind == TensorProto.UINT8, shape[1] != 3


def _fit_output(graph: onnx.GraphProto, shape: tuple[int, ...], channels_last: bool) -> None:
    add, tensor = Builder(graph, "edgescene_after"), graph.output[0].name
    last = len(shape) == 3 or channels_last
    width = shape[-1] if last else shape[1]
    if len(shape) > 2:
        if last:
            tensor = add("Transpose", tensor, perm=[0, len(shape) - 1, *range(1, len(shape) - 1)])
        tensor = add("Flatten", add("GlobalAveragePool", tensor))
    add.outputs(edgescene_features=(tensor, width))
