"""Reading a few fields of a serialized ONNX model without the onnx package, which a Pi lacks."""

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
_IR_VERSION, _OPSET_IMPORT, _OPSET_VERSION = 1, 8, 2
_NEWEST_IR_VERSION, _NEWEST_OPSET = 8, 22  # that `export` writes


def is_newer_than_ours(model: bytes) -> bool:
    """Say whether a model has a later IR version or opset than this release writes."""
    opsets = [_fields(opset, _OPSET_VERSION) for opset in _fields(model, _OPSET_IMPORT)]
    limits = [(_fields(model, _IR_VERSION), _NEWEST_IR_VERSION)]
    limits += [(versions, _NEWEST_OPSET) for versions in opsets]
    return any(type(v) is int and v > newest for versions, newest in limits for v in versions)


def has_external_data(model: bytes) -> bool:
    """Say whether any tensor of a serialized ONNX model names another file."""
    waiting: list[tuple[str, object]] = [("model", model)]
    while waiting:
        kind, message = waiting.pop()
        if isinstance(message, bytes) and b"location" in message:  # the key of the file's name
            if kind == "external_data":
                return True
            for number, inner in _PARTS[kind].items():
                waiting += [(inner, part) for part in _fields(message, number)]
    return False


def _fields(message: object, number: int) -> list[object]:
    """What cannot be parsed has no fields. The runtime, which is protobuf too, refuses it."""
    try:
        fields = UnknownFieldSet(Empty.FromString(message if isinstance(message, bytes) else b""))
    except DecodeError:
        return []
    found = (fields[index] for index in range(len(fields)))
    return [field.data for field in found if field.field_number == number]
