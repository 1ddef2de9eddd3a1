"""The names that ship with the built-in model, and how SigLIP is asked about each."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from edgescene.export.backbones.places365 import read_settings
from edgescene.export.named.phrases import CONDITIONS
from edgescene.export.named.sentences import caption_for, sentence_for
from edgescene.model.prediction import Setting
from edgescene.model.vocabulary import name_key
from export.builtin.labels import Labels

_TABLE = Path(__file__).with_name("names.toml")


class Name(NamedTuple):
    name: str
    sentence: str
    setting: Setting | None
    is_condition: bool = False


def all_names(data: Path) -> list[Name]:
    """Return Places365's categories, in their order, and then every other name once."""
    table = tomllib.loads(_TABLE.read_text(encoding="utf-8"))
    places = read_settings(data / "places365-labels/IO_places365.txt")
    settings: dict[str, Setting | None] = {**places, **Labels(data).settings, **places}
    for section, setting in ("indoor", "indoor"), ("outdoor", "outdoor"), ("either", None):
        for name in table[section]:
            settings.setdefault(name, setting)  # type: ignore[arg-type]
    for category in places:  # church as well as church/indoor
        stem = category.split("/")[0]
        sides = {side for other, side in places.items() if other.split("/")[0] == stem}
        settings.setdefault(stem, sides.pop() if len(sides) == 1 else None)
    names = [Name(name, sentence_for(name), setting) for name, setting in settings.items()]
    names += [Name(name, caption_for(name), None, True) for name in CONDITIONS]
    by_key: dict[str, Name] = {}
    for each in names:
        by_key.setdefault(name_key(each.name), each)
    return [*by_key.values()]
