"""Pictures that the network never saw, for choosing settings and for scoring."""

from pathlib import Path
from typing import Literal

from export.builtin import places
from export.builtin.corpus import Item, is_held_out

Part = Literal["tune", "test"]


def photographs(data: Path, more: Path, part: Part) -> list[Path]:
    """Return a tenth of `places`, and a fifth (to tune) or the rest of MiniPlaces' scoring set."""
    mini = sorted(more.glob("score/miniplaces/*/*.jpg"))
    if not mini:
        raise SystemExit(f"{more / 'score/miniplaces'} is missing; docs/model.md gives the layout")
    chosen = [file for index, file in enumerate(mini) if (index % 5 == 0) == (part == "tune")]
    return [*places.pictures(data, part), *chosen]


def no_places(data: Path, more: Path, part: Part) -> dict[str, list[Item]]:
    """Return pictures that show no place, by kind. Some of ImageNet's objects do stand in one."""
    objects = [file for file in sorted(more.glob("train/objects/*")) if is_held_out(file)]
    faces = [file for file in sorted(data.glob("orl/*/*.png")) if is_held_out(file)]
    kinds = {
        "ImageNet objects and animals": [Item(file, "whole") for file in objects],
        "COIL objects": [Item(file, "whole") for file in sorted(data.glob("coil100/*/*.png"))],
        "faces": [Item(file, "whole") for file in faces],
        "synthetic documents": [Item(file, "document") for file in objects],
        "synthetic smears": [Item(file, "smear") for file in places.pictures(data, part)[::4]],
    }
    return {kind: items[part == "test" :: 2] for kind, items in kinds.items()}
