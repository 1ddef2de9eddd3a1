"""Reading the tensors inside a graph."""

from collections.abc import Iterator, Sequence

import onnx
from onnx import TensorProto, helper

from edgescene.core.arrays import PlanarRgb
from edgescene.features.session import Session


def inner_maps(
    model: onnx.ModelProto, tensors: Sequence[str], pictures: Sequence[PlanarRgb]
) -> Iterator[dict[str, PlanarRgb]]:
    """Yield those tensors for each picture, without their batch axis."""
    names = list(dict.fromkeys(tensors))
    if not names:
        return
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:]
    probe.graph.output.extend(
        helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in names
    )
    session = Session(probe.SerializeToString())
    for picture in pictures:
        yield {name: each[0] for name, each in zip(names, session(picture[None]), strict=True)}
