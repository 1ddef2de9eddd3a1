"""A network in 8 bits, calibrated on pictures like those that it will see."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from edgescene.core.arrays import PlanarRgb
from edgescene.export.onnx_io.builder import Builder, finished, rename, set_values
from edgescene.export.quantize.equalize import equalize
from edgescene.export.quantize.gptq import round_weights
from edgescene.features.session import Session

# After the session, which sets up the runtime before it loads.
from onnxruntime import quantization  # isort: skip

_ENOUGH = 100  # pictures, for statistics that each position in a picture adds to


def quantized(
    graph: bytes,
    pictures: Sequence[PlanarRgb],
    reduce_range: bool = False,
    ranges: Mapping[str, tuple[float, float]] | None = None,
) -> bytes:
    """Return a network in 8 bits. benchmarks/quantization.py shows what each step gains.

    With `reduce_range`, weights have 7 bits, whose products do not overflow on plain AVX2.
    `ranges` are the lowest and highest values of tensors for which those are known.
    """
    model = onnx.load_from_string(graph)
    if not _is_transformer(model):
        equalize(model, pictures[:_ENOUGH])
        round_weights(model, pictures[:_ENOUGH], 64 if reduce_range else 127)
    model = run_quantizer(model, pictures, reduce_range, ranges)
    _feed_four_channels(model.graph)
    _correct_bias(model, graph, pictures)
    return finished(model)


def run_quantizer(
    model: onnx.ModelProto,
    pictures: Sequence[PlanarRgb],
    reduce_range: bool = False,
    ranges: Mapping[str, tuple[float, float]] | None = None,
) -> onnx.ModelProto:
    """Apply onnxruntime's quantizer alone.

    Convolutions get fixed ranges. A transformer's vary too much, and are found as it runs.
    """
    with _quiet(), tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "int8.onnx")
        if _is_transformer(model):
            quantization.quantize_dynamic(
                model, output, ["MatMul"], per_channel=True, reduce_range=reduce_range
            )
        else:
            quantization.quantize_static(
                model,
                output,
                _Reader(model.graph.input[0].name, pictures),
                op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool"],
                per_channel=True,
                reduce_range=reduce_range,
                activation_type=quantization.QuantType.QUInt8,
                extra_options={
                    # The mean of the pictures' extremes, so that one odd picture sets no range.
                    "CalibMovingAverage": True,
                    "CalibMovingAverageConstant": 0.05,
                    "TensorQuantOverrides": {
                        name: [{"rmin": np.float32(low), "rmax": np.float32(high)}]
                        for name, (low, high) in (ranges or {}).items()
                    },
                },
            )
        return onnx.load(output)


def _is_transformer(model: onnx.ModelProto) -> bool:
    kinds = Counter(node.op_type for node in model.graph.node)
    return kinds["MatMul"] > kinds["Conv"]


@contextmanager
def _quiet() -> Iterator[None]:
    """The quantizer writes its tips to the root logger, and gives that a handler if it has none."""

    def is_not_advice(record: logging.LogRecord) -> bool:
        return "onnxruntime" not in record.pathname

    root, placeholder = logging.getLogger(), logging.NullHandler()
    root.addFilter(is_not_advice)
    root.addHandler(placeholder)
    try:
        yield
    finally:
        root.removeHandler(placeholder)
        root.removeFilter(is_not_advice)


class _Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, name: str, pictures: Sequence[PlanarRgb]) -> None:
        self._feeds = ({name: picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, PlanarRgb] | None:
        return next(self._feeds, None)


def _feed_four_channels(graph: onnx.GraphProto) -> None:
    """The runtime's fast 8-bit convolution takes channels in fours, so RGB gets an idle fourth."""
    source = {name: node for node in graph.node for name in node.output}
    stored = {tensor.name: tensor for tensor in graph.initializer}
    conv = next((node for node in graph.node if node.op_type == "Conv"), None)
    if conv is None:
        return
    feeds = [source[name] for name in conv.input[:2] if name in source]
    is_grouped = any(field.name == "group" and field.i > 1 for field in conv.attribute)
    if is_grouped or [node.op_type for node in feeds] != ["DequantizeLinear"] * 2:
        return
    kernel = stored.get(feeds[1].input[0])
    if kernel is None or len(kernel.dims) != 4 or kernel.dims[1] != 3:
        return
    set_values(kernel, np.pad(numpy_helper.to_array(kernel), [(0, 0), (0, 1), (0, 0), (0, 0)]))
    # Others may read the three channels too, so the convolution gets nodes of its own.
    add = Builder(graph, "four_channels", list(graph.node).index(conv))
    four = add("Gather", feeds[0].input[0], [0, 1, 2, 2], axis=1)
    conv.input[0] = add("DequantizeLinear", four, *feeds[0].input[1:])


def _correct_bias(model: onnx.ModelProto, original: bytes, pictures: Sequence[PlanarRgb]) -> None:
    """Rounded weights shift each feature by about the same amount in every picture."""
    float32, int8 = Session(original), Session(finished(model))
    bias = np.mean([int8(one[None])[0] - float32(one[None])[0] for one in pictures], axis=0)
    graph, name = model.graph, model.graph.output[0].name
    rename(graph, name, "biased")
    rename(graph, Builder(graph, "correct_bias")("Sub", "biased", bias), name)
    graph.output[0].name = name
