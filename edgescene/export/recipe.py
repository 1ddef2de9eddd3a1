"""Everything that decides what a model becomes. docs/teaching.md describes each key."""

import dataclasses
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from edgescene.features import descriptors
from edgescene.model.prediction import Setting
from edgescene.normalize.methods import DEFAULT_NORMALIZER, normalizer
from edgescene.normalize.mount import NO_MOUNT, Mount
from edgescene.sources.toml import read_toml

Kernel = Literal["linear", "rbf", "hik"]
NETWORK_FILES = (".onnx", ".pth.tar")
OBJECT_BANK = "object-bank"
_MOST_COPIES = 24
# As the thesis found best. The others are linear.
_KERNELS: dict[str, Kernel] = {
    **dict.fromkeys(["gist", "lbp-hf"], "rbf"),
    **dict.fromkeys(["hmax", "lbp", "lbp-uniform", "plbp"], "hik"),
    **{f"{local}-spm": "hik" for local in descriptors.LOCAL_FEATURES},
}


@dataclass(frozen=True)
class InputScale:
    """A network takes (level / 255 - mean) / deviation. The defaults are ImageNet's."""

    size: int = 224  # used if the network does not fix it
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    deviation: tuple[float, ...] = (0.229, 0.224, 0.225)
    channels: Literal["rgb", "bgr"] = "rgb"

    def __post_init__(self) -> None:
        if len(self.mean) != 3 or len(self.deviation) != 3:
            raise ValueError("mean and deviation are three numbers each")
        if not (self.size > 0 and min(self.deviation) > 0 and math.isfinite(sum(self.mean))):
            raise ValueError("size and deviation must be more than 0")


@dataclass(frozen=True)
class Recipe:
    data: Path | None = None
    output: Path | None = None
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
    onnx: InputScale | None = None

    def __post_init__(self) -> None:
        normalizer(self.normalize)
        if self.c is not None and not 0 < self.c < math.inf:
            raise ValueError(f"c must be more than 0, not {self.c}")
        if self.copies is not None and not 0 <= self.copies <= _MOST_COPIES:
            raise ValueError(f"copies must be from 0 to {_MOST_COPIES}, not {self.copies}")
        if self.seed < 0:
            raise ValueError(f"seed must be 0 or more, not {self.seed}")

    @classmethod
    def read(cls, path: Path) -> Self:
        recipe = read_toml(path, cls)
        names = [
            str(path.parent / each) if each.endswith(NETWORK_FILES) else each
            for each in recipe.names
        ]
        return dataclasses.replace(recipe, features="+".join(names))

    @property
    def names(self) -> list[str]:
        """The parts of `features`. A plus sign in the name of a file's folder joins nothing."""
        names: list[str] = []
        for part in self.features.split("+"):
            joined = "+".join([*names[-1:], part])
            if names and os.path.isfile(joined):
                names[-1] = joined
            else:
                names.append(part)
        return list(dict.fromkeys(name.strip() for name in names))

    @property
    def networks(self) -> list[str]:
        return [name for name in self.names if name not in descriptors.NAMES]

    @property
    def chosen_kernel(self) -> Kernel:
        return self.kernel or _KERNELS.get("+".join(self.names), "linear")

    @property
    def chosen_copies(self) -> int | None:
        """The classic descriptors go without, as in the thesis."""
        is_classic = set(self.networks) <= {OBJECT_BANK}
        return 0 if self.copies is None and is_classic else self.copies

    @property
    def inputs(self) -> list[Path]:
        """What it names to be read."""
        named = [self.data, self.mount.lens, *map(Path, self.networks)]
        return [path for path in named if path]
