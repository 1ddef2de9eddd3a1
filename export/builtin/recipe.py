"""The settings in recipe.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

RECIPE = Path(__file__).with_name("recipe.toml")


@dataclass(frozen=True)
class Stage:
    epochs: int
    learning_rate: float
    head_learning_rate: float
    trained: Literal["late layers", "all", "roll"]
    narrow: dict[str, int]
    retreat: float
    rolled_share: float
    levelled_share: float
    damaged_share: float
    grey_share: float
    pasted_share: float
    patch_weight: float
    category_weight: float
    roll_weight: float


@dataclass(frozen=True)
class ClassifierSettings:
    c: float
    balance: float
    copies: int
    rejected: float
    highway_step: int
    scene8_step: int


@dataclass(frozen=True)
class Recipe:
    seed: int
    size: int
    batch: int
    weight_decay: float
    stages: tuple[Stage, ...]
    classifier: ClassifierSettings

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        stages = tuple(Stage(**each) for each in table.pop("stage"))
        classifier = ClassifierSettings(**table.pop("classifier"))
        return cls(**table, stages=stages, classifier=classifier)
