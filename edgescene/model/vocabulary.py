"""The names that a model can be asked about, beyond its own labels."""

import dataclasses
import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import msgspec

from edgescene.model.prediction import Setting

PLACES365, BUILTIN_LABELS = "places365", "builtin"  # each stands for many labels
ZERO_SHOT = "by name, with SigLIP"  # a manifest's classifier, if it has no taught labels
PLACES = 365  # the first names are its categories
# The odds against all of Places365 below which a frame shows none of the listed names. About 7% of
# tuning photographs of a listed name lie below.
_LEAST_ODDS = 0.005


def name_key(name: str) -> str:
    """Return what is left of a name when its case and spacing are ignored.

    >>> name_key("Living_Room") == name_key(" living room")
    True
    """
    return re.sub(r"[_/\-\s]+", " ", name).strip().casefold()


def close_names(name: str, names: Iterable[str], count: int = 3) -> list[str]:
    """Return the names that are spelt most like this one, or else share its last word."""
    by_key, key = {name_key(each): each for each in names}, name_key(name)
    close = difflib.get_close_matches(key, by_key, count, 0.7)
    close += [each for each in by_key if key.split()[-1:] == each.split()[-1:]]
    close += [] if close else difflib.get_close_matches(key, by_key, count, 0)
    return [by_key[each] for each in dict.fromkeys(close)][:count]


@dataclass(frozen=True)
class Names:
    """names.json of a model file.

    Attributes:
        settings: every name, in the order of the graph's output.
        conditions: the names, such as `night`, that say something of any place.
        groups: the categories of Places365 that each of the model's own labels stands for.
    """

    settings: dict[str, Setting | None]
    conditions: list[str]
    groups: dict[str, list[str]]

    def to_json(self) -> bytes:
        """Return the file's content."""
        return msgspec.json.encode(dataclasses.asdict(self))

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        """Decode the file, or raise `ValueError`."""
        return msgspec.json.decode(text, type=cls)

    def expanded(self, labels: Iterable[str]) -> list[str]:
        """Replace `places365` and `builtin` by the labels that they stand for."""
        lists = {PLACES365: [*self.settings][:PLACES], BUILTIN_LABELS: [*self.groups]}
        return [name for label in labels for name in lists.get(name_key(label), [label])]

    def least_odds(self, labels: Iterable[str]) -> float:
        """Return the odds that these names need together, or else a frame is `unknown`."""
        return 0.0 if {*map(name_key, labels)} & {*map(name_key, self.conditions)} else _LEAST_ODDS


@dataclass(frozen=True)
class Vocabulary:
    """The names, and a graph from the features to each one's odds against all of Places365."""

    names: Names
    graph: bytes
