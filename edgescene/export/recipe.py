"""Everything that decides what a model becomes. docs/recipes.md describes each key."""

import dataclasses
import math
import os
import re
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self, get_args

from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.export.data.label_names import tidy_label
from edgescene.features.descriptors import LOCAL_FEATURES, NAMES
from edgescene.model.label_choice import listed_labels
from edgescene.model.prediction import Setting
from edgescene.normalize.methods import DEFAULT_NORMALIZER, normalizer_name
from edgescene.util import plugins
from edgescene.util.config import read_toml
from edgescene.util.suggest import nearest

Kernel = Literal["linear", "rbf", "hik"]
NETWORK_FILES = (".onnx", ".pth.tar")
OBJECT_BANK = "object-bank"
_OUR_NETWORKS = ("dinov2-", "places365-", "siglip")
_MOST_COPIES = 24
_JOINING_PLUS = re.compile(r"(?<!\+)\+(?!\+)")  # two together are part of a name, as in c++
# As the thesis found best. The others are linear.
_KERNELS: dict[str, Kernel] = {
    **dict.fromkeys(["gist", "lbp-hf"], "rbf"),
    **dict.fromkeys(["hmax", "lbp", "lbp-uniform", "plbp"], "hik"),
    **{f"{local}-spm": "hik" for local in LOCAL_FEATURES},
}


@dataclass(frozen=True)
class InputNormalization:
    """How a network takes pixels: (level / 255 - mean) / deviation, by default ImageNet's."""

    size: int = 224  # used if the network does not fix it
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    deviation: tuple[float, ...] = (0.229, 0.224, 0.225)
    channels: Literal["rgb", "bgr"] = "rgb"

    def __post_init__(self) -> None:
        if len(self.mean) != 3 or len(self.deviation) != 3:
            raise ValueError("mean and deviation are three numbers each")
        if not (self.size > 0 and min(self.deviation) > 0 and math.isfinite(sum(self.mean))):
            raise ValueError("size and deviation must be more than 0")
        _check_choice("channels", self.channels, ("rgb", "bgr"))


_TYPES: dict[str, Any] = {
    "copies": Integral | None,
    "unknown": bool,
    "int8": bool,
    "seed": Integral,
    "track": Integral | None,
    "mount": Mount,
    "settings": dict,
    "onnx": InputNormalization | None,
}


@dataclass(frozen=True)
class Recipe:
    """What to teach from, and how. A wrong value raises `ValueError` or `TypeError`.

    `features` may also be a path, a descriptor function, or a list of these and of names.
    `normalize` may be a function too. Each is kept as a name.
    """

    data: Path | str | None = None
    output: Path | str | None = None
    features: str = "builtin"
    kernel: Kernel | None = None  # unless given, the one that suits the features
    c: float | None = None  # chosen by cross-validation unless given
    normalize: str = DEFAULT_NORMALIZER
    copies: int | None = None  # of each picture; unless given, more where a label has few
    unknown: bool = True
    int8: bool = False
    seed: int = 0
    mount: Mount = NO_MOUNT
    settings: dict[str, Setting] = field(default_factory=dict)
    onnx: InputNormalization | None = None
    video_fps: float | None = None  # of raw streams, which have no timestamps
    track: int | None = None  # of files with several video tracks, from 1
    labels: tuple[str, ...] | None = None  # by name, with no pictures

    def __post_init__(self) -> None:
        parts = self.features if isinstance(self.features, list | tuple) else [self.features]
        object.__setattr__(self, "features", "+".join(_name("features", part) for part in parts))
        object.__setattr__(self, "normalize", normalizer_name(_name("normalize", self.normalize)))
        for name, kind in _TYPES.items():
            if not isinstance(value := getattr(self, name), kind):
                raise TypeError(f"{name} cannot be {value!r}; see the manual's list of recipe keys")
        for name in ("data", "output"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(value))
        if self.labels is not None:
            object.__setattr__(self, "labels", tuple(map(tidy_label, listed_labels(self.labels))))
        settings = {tidy_label(label): setting for label, setting in self.settings.items()}
        object.__setattr__(self, "settings", settings)

        if not all(self.names):
            raise ValueError(f"features must be names joined by +, not {self.features!r}")
        if self.kernel is not None:
            _check_choice("kernel", self.kernel, get_args(Kernel))
        for label, setting in settings.items():
            _check_choice(f"the setting of {label}", setting, get_args(Setting))
        for name in ("c", "video_fps", "track"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be more than 0, not {value}")
        if self.copies is not None and not 0 <= self.copies <= _MOST_COPIES:
            raise ValueError(f"copies must be from 0 to {_MOST_COPIES}, not {self.copies}")
        if self.seed < 0:
            raise ValueError(f"seed must be 0 or more, not {self.seed}")

    @classmethod
    def read(cls, path: Path | str) -> Self:
        """Read a TOML file, whose paths count from its folder."""
        recipe, folder = read_toml(Path(path), cls), Path(path).parent
        names = [
            str(folder / os.path.expanduser(name)) if name.endswith(NETWORK_FILES) else name  # noqa: PTH111
            for name in _split(recipe.features, folder)
        ]
        return dataclasses.replace(recipe, features="+".join(names))

    def changed(self, *keys: str) -> list[str]:
        """Return those of `keys` that are not at their defaults."""
        return [key for key in keys if getattr(self, key) != getattr(Recipe(), key)]

    @property
    def names(self) -> list[str]:
        """The parts of `features`, with each plug-in under its full name."""
        return [*dict.fromkeys(map(_full_name, _split(self.features, Path())))]

    @property
    def descriptors(self) -> list[str]:
        """The parts of `features` that are classic descriptors or plug-ins."""
        return [name for name in self.names if name in NAMES or _is_plugin(name)]

    @property
    def networks(self) -> list[str]:
        """The other parts."""
        descriptors = self.descriptors  # looks for plug-ins
        return [name for name in self.names if name not in descriptors]

    @property
    def chosen_kernel(self) -> Kernel:
        """`kernel`, or else the one that suits the features."""
        return self.kernel or _KERNELS.get("+".join(self.names), "linear")

    @property
    def chosen_copies(self) -> int | None:
        """`copies`, or by default none for the classic descriptors, as in the thesis."""
        is_classic = set(self.networks) <= {OBJECT_BANK}
        return 0 if self.copies is None and is_classic else self.copies

    @property
    def inputs(self) -> list[Path]:
        """The files and folders that it reads."""
        named = [self.data, self.mount.lens, *self.networks]
        return [Path(path) for path in named if path]


def _name(key: str, value: object) -> str:
    if callable(value):
        return plugins.register(value)
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{key} cannot be {value!r}; see the manual's list of recipe keys")
    return str(os.fspath(value))


def _full_name(name: str) -> str:
    """Our own names come first, so that installing a package changes no recipe."""
    is_ours = name in (*NAMES, "builtin", OBJECT_BANK) or name.startswith(_OUR_NETWORKS)
    return name if is_ours else plugins.full_name("descriptor", name) or name


def _is_plugin(name: str) -> bool:
    return plugins.is_plugin(name) and plugins.full_name("descriptor", name) is not None


def _split(features: str, folder: Path) -> list[str]:
    """Split at each plus sign, except those in the path of a network's file."""
    parts, names = _JOINING_PLUS.split(features), []
    while parts:
        joined = ["+".join(parts[:count]).strip() for count in range(1, len(parts) + 1)]
        is_file = [run.endswith(NETWORK_FILES) and os.path.isfile(folder / run) for run in joined]
        last = is_file.index(True) if any(is_file) else 0
        names.append(joined[last])
        del parts[: last + 1]
    return list(dict.fromkeys(names))


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} cannot be {value!r}; {nearest(str(value), choices)}")
