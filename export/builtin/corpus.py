"""The training pictures, in an order whose every beginning is as varied as the whole."""

import hashlib
import tomllib
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import cv2
import numpy as np
from PIL import Image, ImageOps

from edgescene.core.arrays import Pixels
from edgescene.export.data import corruptions
from export.builtin import places, synthetic

SIDE = 224
Kind = Literal["whole", "crop", "close-up", "smear", "face", "document"]

_QUOTAS = tomllib.loads(Path(__file__).with_name("corpus.toml").read_text(encoding="utf-8"))


class Item(NamedTuple):
    """A picture to learn from: a file, and what is made of it."""

    file: Path
    kind: Kind

    def seed(self) -> int:
        """A number that is the same on every machine, and unrelated to the file's place."""
        name = f"{self.kind}/{self.file.parent.name}/{self.file.name}"
        return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])

    def pixels(self) -> Pixels:
        """Return RGB of shape (224, 224, 3), squeezed square as a camera's frame is."""
        with Image.open(self.file) as stored:
            picture = np.asarray(ImageOps.exif_transpose(stored).convert("RGB"))
        random = np.random.default_rng(self.seed())
        match self.kind:
            case "crop":
                picture = synthetic.part(picture, 0.5, 0.66, random)
            case "close-up":  # mostly a bit of wall, floor, fur or furniture
                picture = synthetic.part(picture, 0.18, 0.45, random)
            case "smear":
                picture = corruptions.motion_blur(
                    _square(picture), random.uniform(0.25, 0.6), random
                )
            case "face":
                picture = synthetic.face(picture, random)
            case "document":
                picture = synthetic.document(picture, random)
        return _square(picture)


def training_items(data: Path, more: Path) -> list[Item]:
    """List everything that may be trained on. `more` holds the folders `train` and `score`."""
    whole_sets = {
        "places": places.pictures(data, "train"),
        "orl": [*data.glob("orl/*/*.png")],
    }
    groups: dict[tuple[str, Kind], tuple[list[Item], int]] = {}
    for kind in get_args(Kind):
        for name, quota in _QUOTAS[kind].items():
            sets = {name: whole_sets[name]} if name in whole_sets else _folders(more, name)
            for key, files in sets.items():
                items = [Item(file, kind) for file in files if not is_held_out(file)]
                groups[key, kind] = items, quota
    turns = [
        ((rank + item.seed() / 2**64) / quota, item)
        for items, quota in groups.values()
        if quota
        for rank, item in enumerate(sorted(items, key=Item.seed))
    ]
    return [item for _, item in sorted(turns)]


def unseen_categories() -> list[str]:
    """Return the categories of MiniPlaces that are never trained on."""
    return [Path(name).name for name, quota in _QUOTAS["whole"].items() if not quota]


def is_held_out(file: Path) -> bool:
    """Say whether a picture is kept for measuring `unknown`: a fifth of `objects`, ten people."""
    if file.parent.parent.name == "orl":
        return file.parent.name > "s30"
    return file.parent.name == "objects" and Item(file, "whole").seed() % 5 == 0


def _folders(more: Path, pattern: str) -> dict[str, list[Path]]:
    if not (folders := sorted(more.glob(f"train/{pattern}"))):
        raise SystemExit(f"{more / 'train' / pattern} is missing; docs/model.md gives the layout")
    return {str(folder): [*folder.iterdir()] for folder in folders}


def _square(picture: Pixels) -> Pixels:
    method = cv2.INTER_AREA if min(picture.shape[:2]) > SIDE else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, (SIDE, SIDE), interpolation=method), np.uint8)
