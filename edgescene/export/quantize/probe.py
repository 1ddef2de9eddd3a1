"""Reading the tensors inside a graph."""

from collections.abc import Iterator, Sequence

import onnx

from edgescene.core.arrays import PlanarRgb
from edgescene.export.onnx_io.builder import float_tensor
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
    probe.graph.output.extend(map(float_tensor, names))
    session = Session(probe.SerializeToString())
    for picture in pictures:
        yield {name: batch[0] for name, batch in zip(names, session(picture[None]), strict=True)}
