"""manifest.json: everything about a model that is not weights."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Any, Self

from edgescene.model.prediction import UNKNOWN, Setting
from edgescene.normalize.methods import NORMALIZERS

FORMAT_VERSION = 2


class NewerFormatError(Exception):
    """The file follows a later format than this release knows."""


@dataclass(frozen=True)
class Preprocessing:
    """What the network expects. Only the first two vary; the rest is stated for other readers."""

    size: int
    crop: float = 1.0  # the central share of the view that it sees
    fit: str = "stretch"
    resampling: str = "area"
    channels: str = "RGB"
    layout: str = "NCHW"
    values: str = "0-255"


@dataclass(frozen=True)
class NetworkEntry:
    name: str
    origin: str  # of its weights
    preprocessing: Preprocessing
    gives_features: bool = True  # if not, it is there to say which way is up
    has_int8: bool = False
    int8_reduced_range: bool = False  # its weights fit in 7 bits, so it pays on plain AVX2 too
    tells_upside_down: bool = False  # its roll output does not take snow for sky


@dataclass(frozen=True)
class Accuracy:
    top1: float
    pictures: int
    method: str

    def __str__(self) -> str:
        return f"{self.top1:.1%} on {self.pictures} pictures ({self.method})"


@dataclass(frozen=True)
class Manifest:
    labels: tuple[str, ...]
    settings: dict[str, Setting]
    setting_votes: int  # how many of the best labels vote on indoor or outdoor
    networks: tuple[NetworkEntry, ...]
    normalize: str
    blank_is_unknown: bool  # false if a label was taught from blank pictures, such as a dark room
    classifier: str
    accuracy: Accuracy | None
    oldest_runtime: str  # of onnxruntime
    descriptors: tuple[str, ...] = ()  # whose features follow those of the networks
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        texts = [*self.labels, *self.descriptors, self.classifier]
        texts += [self.accuracy.method] if self.accuracy else []
        texts += [text for each in self.networks for text in (each.name, each.origin)]
        inputs = [each.preprocessing for each in self.networks]
        checks = {
            "a name is not text": all(isinstance(text, str) for text in texts),
            "labels repeat": len({*self.labels, UNKNOWN}) == len(self.labels) + 1,
            "a setting is neither indoor nor outdoor": all(
                setting in ("indoor", "outdoor") for setting in self.settings.values()
            ),
            "its votes are not a count": type(self.setting_votes) is int and self.setting_votes > 0,
            "descriptors repeat": len({*self.descriptors}) == len(self.descriptors),
            "it has no network": self.networks,
            "a flag is neither true nor false": all(
                type(flag) is bool
                for each in self.networks
                for flag in (each.int8_reduced_range, each.tells_upside_down)
            ),
            "nothing gives features": self.descriptors
            or any(each.gives_features for each in self.networks),
            "its preprocessing is not supported": all(
                each == Preprocessing(each.size, each.crop) and 0 < each.crop <= 1
                for each in inputs
            ),
            f"there is no normalizer {self.normalize!r}": self.normalize in NORMALIZERS,
            "its accuracy is not between 0 and 1": not self.accuracy
            or 0 <= self.accuracy.top1 <= 1,
        }
        for fault, passed in checks.items():
            if not passed:
                raise ValueError(fault)

    @property
    def tells_upside_down(self) -> bool:
        return any(each.tells_upside_down for each in self.networks)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=2, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        stated = json.loads(text)
        if stated["format_version"] > FORMAT_VERSION:
            raise NewerFormatError(stated["format_version"])
        if stated["format_version"] == 1:
            for network in stated["networks"]:
                network |= {"int8_reduced_range": False, "tells_upside_down": False}
        values = _fields(cls, stated)
        values["labels"] = tuple(values["labels"])
        values["descriptors"] = tuple(values["descriptors"])
        values["settings"] = dict(values["settings"])
        values["networks"] = tuple(map(_network_entry, values["networks"]))
        if values["accuracy"] is not None:
            values["accuracy"] = Accuracy(**_fields(Accuracy, values["accuracy"]))
        return cls(**values)


def _network_entry(stated: dict[str, Any]) -> NetworkEntry:
    values = _fields(NetworkEntry, stated)
    values["preprocessing"] = Preprocessing(**_fields(Preprocessing, stated["preprocessing"]))
    return NetworkEntry(**values)


def _fields(record: type, stated: dict[str, Any]) -> dict[str, Any]:
    """Every field must be stated: a guessed one would give wrong labels without any error."""
    return {field.name: stated[field.name] for field in dataclasses.fields(record)}
