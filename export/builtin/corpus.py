"""The training pictures, in an order whose every beginning is as varied as the whole."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps

from edgescene.core.arrays import Pixels
from edgescene.export.data import corruptions
from export.builtin import places, synthetic

SIDE = 224
Kind = Literal["whole", "close-up", "smear", "face", "document"]

# How many pictures of a folder come among the first 50,000 or so. A * is each of its subfolders.
_QUOTAS: tuple[tuple[str, Kind, int], ...] = (
    ("miniplaces/*", "whole", 270),
    ("rooms/*", "whole", 600),
    ("venues/*", "whole", 300),
    ("houses/*", "whole", 150),
    ("roads/*", "whole", 220),
    ("dashcam", "whole", 300),
    ("doors", "whole", 600),
    ("phone-indoors", "whole", 1000),
    ("objects", "whole", 1000),
    ("objects", "close-up", 700),
    ("doors", "close-up", 400),
    ("phone-indoors", "close-up", 300),
    ("houses/*", "close-up", 100),
    ("phone-indoors", "smear", 100),
    ("doors", "smear", 100),
    ("miniplaces-unlabelled", "smear", 150),
    ("doors", "document", 150),
)
_PLACES_QUOTA = 20_000  # they are sharp and of many categories, so all of them come early
_FACES_QUOTA = 200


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
            case "close-up":
                picture = synthetic.close_up(picture, random)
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
    groups = [
        ([Item(file, "whole") for file in places.pictures(data, "train")], _PLACES_QUOTA),
        (
            [Item(file, "face") for file in data.glob("orl/*/*.png") if not is_held_out(file)],
            _FACES_QUOTA,
        ),
        *_groups(more / "train"),
    ]
    turns = [
        ((rank + item.seed() / 2**64) / quota, item)
        for items, quota in groups
        for rank, item in enumerate(sorted(items, key=Item.seed))
    ]
    return [item for _, item in sorted(turns)]


def is_held_out(file: Path) -> bool:
    """Say whether a picture is kept for measuring `unknown`: a fifth of `objects`, ten people."""
    if file.parent.parent.name == "orl":
        return file.parent.name > "s30"
    return file.parent.name == "objects" and Item(file, "whole").seed() % 5 == 0


def _groups(train: Path) -> Iterator[tuple[list[Item], int]]:
    for pattern, kind, quota in _QUOTAS:
        if not (folders := sorted(train.glob(pattern))):
            raise SystemExit(f"{train / pattern} is missing; docs/model.md gives the layout")
        for folder in folders:
            yield [Item(file, kind) for file in folder.iterdir() if not is_held_out(file)], quota


def _square(picture: Pixels) -> Pixels:
    method = cv2.INTER_AREA if min(picture.shape[:2]) > SIDE else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, (SIDE, SIDE), interpolation=method), np.uint8)
