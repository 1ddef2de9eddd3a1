"""The built-in labels, and the finer categories that they group."""

import csv
import re
import tomllib
from pathlib import Path

from edgescene.export.named.phrases import NO_PLACE
from edgescene.model.prediction import UNKNOWN, Setting

_TABLE = Path(__file__).with_name("labels.toml")


class Labels:
    """The groups of `everyday-scenes.csv` and labels.toml.

    Attributes:
        names: the labels, in alphabetical order.
        everyday: the 39 of them that everyday-scenes.csv has, by the categories that it lists.
        categories: everything that the teacher is asked about.
        sentences: how it is asked, for each category.
    """

    def __init__(self, data: Path) -> None:
        with (data / "everyday-scenes.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        table = tomllib.loads(_TABLE.read_text(encoding="utf-8"))
        self.everyday = {name: row["label"] for row in rows for name in row["places"].split()}
        self.everyday["highway"] = "highway"
        self.settings: dict[str, Setting] = {
            row["label"]: "indoor" if row["setting"] == "indoor" else "outdoor" for row in rows
        }
        self._label_of, self._folders = dict(self.everyday), table["folders"]
        settings: tuple[Setting, ...] = ("indoor", "outdoor")
        for setting in settings:
            for label, categories in table[setting].items():
                self.settings[label] = setting
                self._label_of |= dict.fromkeys(categories, label)
        self.names = tuple(sorted(self.settings))

        listing = (data / "places365-labels/categories_places365.txt").read_text().splitlines()
        places = sorted(
            {line.split()[0][3:].replace("/", "_") for line in listing} | {*self._label_of}
        )
        self._label_of |= dict.fromkeys(NO_PLACE, UNKNOWN)
        self.categories = (*places, *NO_PLACE)
        self.sentences = (*map(_sentence, places), *NO_PLACE)

    def category_of(self, file: Path) -> str | None:
        """Return the category that a picture's folder names, if it names one."""
        name = self._folders.get(file.parent.name, file.parent.name)
        return name if name in self.categories else None

    def label_of(self, category: str | None) -> str | None:
        """Return a category's label: `unknown` if it is no place, and None if it has none."""
        return self._label_of.get(category or "")

    def labelled(self, files: list[Path]) -> dict[Path, str]:
        """Return the label of each picture whose folder's category has one."""
        return {file: label for file in files if (label := self.label_of(self.category_of(file)))}

    def everyday_labelled(self, files: list[Path]) -> dict[Path, str]:
        """The same by the grouping of everyday-scenes.csv alone."""
        names = {file: file.parent.name for file in files}
        return {file: self.everyday[name] for file, name in names.items() if name in self.everyday}


def _sentence(category: str) -> str:
    # Places365 puts a qualifier last, as in church/indoor.
    qualified = (
        r"(.*)_(indoor|outdoor|exterior|interior|public|natural|urban|wild|cultivated|snowy)$"
    )
    if not category.endswith(("car_interior", "bus_interior", "train_interior")):
        category = re.sub(qualified, r"\2 \1", category)
    words = category.replace("_", " ")
    return f"a photo of {'an' if words[0] in 'aeiou' else 'a'} {words}."
