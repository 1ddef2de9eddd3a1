"""manifest.json: everything about a model that is not weights."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Any, Self

from edgescene.model.prediction import UNKNOWN, Setting
from edgescene.normalize.methods import NORMALIZERS

FORMAT_VERSION = 1


class NewerFormatError(Exception):
    """The file follows a later format than this release knows."""


@dataclass(frozen=True)
class Preprocessing:
    """What the network expects. Only `size` varies; the rest is stated for other readers."""

    size: int
    fit: str = "stretch"
    resampling: str = "area"
    channels: str = "RGB"
    layout: str = "NCHW"
    values: str = "0-255"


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
    preprocessing: Preprocessing
    normalize: str
    blank_is_unknown: bool  # false if a label was taught from blank pictures, such as a dark room
    network: str  # where its weights came from
    classifier: str
    accuracy: Accuracy
    oldest_runtime: str  # of onnxruntime
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        texts = (*self.labels, self.network, self.classifier, self.accuracy.method)
        checks = {
            "a name is not text": all(isinstance(text, str) for text in texts),
            "labels repeat": len({*self.labels, UNKNOWN}) == len(self.labels) + 1,
            "a setting is neither indoor nor outdoor": all(
                setting in ("indoor", "outdoor") for setting in self.settings.values()
            ),
            "its preprocessing is not supported": (
                self.preprocessing == Preprocessing(self.preprocessing.size)
            ),
            f"there is no normalizer {self.normalize!r}": self.normalize in NORMALIZERS,
            "its accuracy is not between 0 and 1": 0 <= self.accuracy.top1 <= 1,
        }
        for fault, passed in checks.items():
            if not passed:
                raise ValueError(fault)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=2, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        stated = json.loads(text)
        if stated["format_version"] > FORMAT_VERSION:
            raise NewerFormatError(stated["format_version"])
        values = _fields(cls, stated)
        values["labels"] = tuple(values["labels"])
        values["settings"] = dict(values["settings"])
        values["preprocessing"] = Preprocessing(**_fields(Preprocessing, stated["preprocessing"]))
        values["accuracy"] = Accuracy(**_fields(Accuracy, stated["accuracy"]))
        return cls(**values)


def _fields(record: type, stated: dict[str, Any]) -> dict[str, Any]:
    """Every field must be stated: a guessed one would give wrong labels without any error."""
    return {field.name: stated[field.name] for field in dataclasses.fields(record)}
