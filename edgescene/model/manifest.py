"""The model file's manifest.json: everything about a model that is not weights."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Self

import msgspec

from edgescene.core.mount import KeptMount
from edgescene.model.prediction import UNKNOWN, Setting
from edgescene.normalize.methods import NORMALIZERS
from edgescene.util.plugins import is_function, is_plugin

FORMAT_VERSION = 2


def is_reserved(label: str) -> bool:
    """Say whether a label is `unknown`, in any case, and so cannot be taught.

    >>> is_reserved("Unknown"), is_reserved("other")
    (True, False)
    """
    return label.strip().casefold() == UNKNOWN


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
    """One network of a model: where it came from, its input and what it can tell."""

    name: str
    origin: str  # of its weights
    preprocessing: Preprocessing
    gives_features: bool = True  # if not, it is there to say which way is up
    has_int8: bool = False
    int8_reduced_range: bool = False  # its weights fit in 7 bits, so it pays on plain AVX2 too
    tells_upside_down: bool = False  # its roll output does not take snow for sky


@dataclass(frozen=True)
class Accuracy:
    """A model's top-1 accuracy, from 0 to 1, and how it was measured."""

    top1: float
    pictures: int
    method: str

    def __str__(self) -> str:
        return f"{self.top1:.1%} on {self.pictures} pictures ({self.method})"


@dataclass(frozen=True)
class Manifest:
    """A model's labels, networks and descriptors. docs/model-file.md describes each field."""

    labels: tuple[str, ...]
    settings: dict[str, Setting]
    setting_votes: int  # how many of the best labels vote on indoor or outdoor
    networks: tuple[NetworkEntry, ...]
    normalize: str
    blank_is_unknown: bool  # false if a label was taught from blank pictures, such as a dark room
    classifier: str
    accuracy: Accuracy | None
    oldest_runtime: str  # the oldest version of onnxruntime that may open it
    descriptors: tuple[str, ...] = ()  # whose features follow those of the networks
    mount: KeptMount | None = None  # if it has a region or a fixed view, and so is for one camera
    fixed_view: bool = False  # its labels are states of one view
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        inputs = [network.preprocessing for network in self.networks]
        checks = {
            "labels repeat": len({*self.labels, UNKNOWN}) == len(self.labels) + 1,
            "its votes are not a count": self.setting_votes > 0,
            "descriptors repeat": len({*self.descriptors}) == len(self.descriptors),
            "it has no network": self.networks,
            "nothing gives features": self.descriptors
            or any(network.gives_features for network in self.networks),
            "its preprocessing is not supported": all(
                step == Preprocessing(step.size, step.crop) and 0 < step.crop <= 1
                for step in inputs
            ),
            f"there is no normalizer {self.normalize!r}": self.normalize in NORMALIZERS
            or is_plugin(self.normalize),
            "it names a function that is not installed": not any(
                map(is_function, [self.normalize, *self.descriptors])
            ),
            "its accuracy is not between 0 and 1": not self.accuracy
            or 0 <= self.accuracy.top1 <= 1,
        }
        for problem, passed in checks.items():
            if not passed:
                raise ValueError(problem)

    @property
    def tells_upside_down(self) -> bool:
        """Whether a network can be trusted when it says that a picture is upside down."""
        return any(network.tells_upside_down for network in self.networks)

    def to_json(self) -> str:
        """Return the text of manifest.json."""
        return json.dumps(dataclasses.asdict(self), indent=2, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        """Decode manifest.json, of this format or an earlier one.

        Raises:
            NewerFormatError: if its format is a later one.
            KeyError: if a field is missing.
            ValueError: if a field has a wrong type or value.
        """
        stated = json.loads(text)
        if stated["format_version"] > FORMAT_VERSION:
            raise NewerFormatError(stated["format_version"])
        if stated["format_version"] == 1:
            for network in stated["networks"]:
                network |= {"int8_reduced_range": False, "tells_upside_down": False}
        # Only a model for one camera needs these.
        stated = {"mount": None, "fixed_view": False} | stated
        manifest = msgspec.convert(stated, cls)
        _require_every_field(manifest, stated)
        for entry, network in zip(manifest.networks, stated["networks"], strict=True):
            _require_every_field(entry, network)
            _require_every_field(entry.preprocessing, network["preprocessing"])
        return manifest


def _require_every_field(
    decoded: Manifest | NetworkEntry | Preprocessing, stated: dict[str, object]
) -> None:
    """Defaults are for writing. One taken in reading would give wrong labels without an error."""
    if missing := {field.name for field in dataclasses.fields(decoded)} - stated.keys():
        raise KeyError(min(missing))
