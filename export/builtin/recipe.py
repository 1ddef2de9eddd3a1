"""The settings in recipe.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

RECIPE = Path(__file__).with_name("recipe.toml")


@dataclass(frozen=True)
class NetworkSettings:
    epochs: int
    batch: int
    learning_rate: float
    head_learning_rate: float
    weight_decay: float
    rolled_share: float
    grey_share: float
    pasted_share: float
    patch_weight: float
    category_weight: float


@dataclass(frozen=True)
class ClassifierSettings:
    c: float
    balance: float
    rolled_copies: int
    highway_step: int
    scene8_step: int


@dataclass(frozen=True)
class Recipe:
    seed: int
    size: int
    network: NetworkSettings
    classifier: ClassifierSettings

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        return cls(
            table["seed"],
            table["size"],
            NetworkSettings(**table["network"]),
            ClassifierSettings(**table["classifier"]),
        )
