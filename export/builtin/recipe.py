"""The settings in recipe.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

RECIPE = Path(__file__).with_name("recipe.toml")


@dataclass(frozen=True)
class Shares:
    """How many of the training views show each condition."""

    rolled: float
    black_corners: float
    odd_shape: float
    night: float
    bright_ground: float
    snow: float
    colour_cast: float
    grey: float
    damaged: float
    underexposed: float
    other_sharpness: float
    text: float


@dataclass(frozen=True)
class Stage:
    pictures: int
    places_repeats: int
    steps: int
    size: int
    learning_rates: list[float]
    layers: Literal["late", "all", "roll"]  # those that learn
    shares: Shares
    loss_weights: dict[str, float]


@dataclass(frozen=True)
class ClassifierSettings:
    c: float
    balance: float
    copies: int
    shares: Shares
    folder_share: float
    rare_labels: list[str]
    rare_odds: float
    no_place_weight: float
    rejected: float


@dataclass(frozen=True)
class Recipe:
    seed: int
    batch: int
    head_learning_rate: float
    upright_odds: float
    upside_down_odds: float
    narrow: dict[str, int]
    stages: tuple[Stage, ...]
    classifier: ClassifierSettings

    @classmethod
    def read(cls, path: Path = RECIPE) -> Self:
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        shares, weights = table.pop("shares"), table.pop("loss_weights")
        stages = tuple(  # each may override some of those
            Stage(
                shares=Shares(**shares | each.pop("shares", {})),
                loss_weights=weights | each.pop("loss_weights", {}),
                **each,
            )
            for each in table.pop("stage")
        )
        settings = table.pop("classifier")
        classifier = ClassifierSettings(
            shares=Shares(**shares | settings.pop("shares")), **settings
        )
        return cls(**table, stages=stages, classifier=classifier)
