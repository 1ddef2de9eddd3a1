"""The Places365 pictures, and their fixed split into train, tune and test."""

import hashlib
from pathlib import Path
from typing import Literal

Part = Literal["train", "tune", "test"]

# Of every ten pictures, one chooses settings and calibrates, and one gives the reported figure.
_DEAL: tuple[Part, ...] = ("tune", "test", *("train",) * 8)


def pictures(data: Path, part: Part) -> list[Path]:
    """One part of `data/places`, the same on every machine. A file's folder is its category."""
    files = sorted((data / "places").glob("*/*.webp"), key=_place_in_deck)
    if not files:
        raise SystemExit(f"no pictures in {data / 'places'}; docs/model.md gives the layout")
    return [file for index, file in enumerate(files) if _DEAL[index % len(_DEAL)] == part]


def _place_in_deck(file: Path) -> tuple[str, bytes]:
    # Shuffled within a category, so that dealing gives each part its share of every category.
    category = file.parent.name
    return category, hashlib.sha256(f"{category}/{file.name}".encode()).digest()
