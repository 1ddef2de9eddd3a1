"""Finding ONNX weights that lie in other files, without the onnx package, which a Pi lacks."""

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

# From onnx.proto: the fields of each kind of message that lead to tensors.
_PARTS = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {13: "external_data"},
}


def has_external_data(model: bytes) -> bool:
    """Say whether any tensor of a serialized ONNX model names another file.

    Raises:
        ValueError: if it is no protobuf message.
    """
    waiting = [("model", model)]
    while waiting:
        kind, content = waiting.pop()
        if b"location" not in content:  # the key under which the file is named
            continue
        if kind == "external_data":
            return True
        try:
            fields = UnknownFieldSet(Empty.FromString(content))
        except DecodeError as error:
            raise ValueError("a graph is not ONNX") from error
        for field in (fields[index] for index in range(len(fields))):
            if field.field_number in _PARTS[kind] and isinstance(field.data, bytes):
                waiting.append((_PARTS[kind][field.field_number], field.data))
    return False
