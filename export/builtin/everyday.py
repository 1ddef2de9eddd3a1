"""The 39 everyday labels, and the pictures that stand for each."""

import csv
from pathlib import Path

from edgescene.model.prediction import Setting
from export.builtin import places


class EverydayScenes:
    """The grouping in `everyday-scenes.csv`."""

    def __init__(self, data: Path) -> None:
        self.data = data
        with (data / "everyday-scenes.csv").open(encoding="utf-8-sig", newline="") as file:
            self._rows = list(csv.DictReader(file))
        self.labels = tuple(row["label"] for row in self._rows)
        self.settings: dict[str, Setting] = {
            row["label"]: "indoor" if row["setting"] == "indoor" else "outdoor"
            for row in self._rows
        }

    def from_places(self, part: places.Part) -> dict[Path, str]:
        """Each picture's label. Categories that belong to no label are left out."""
        label_of = self._label_of("places")
        files = places.pictures(self.data, part)
        return {file: label_of[file.parent.name] for file in files if file.parent.name in label_of}

    def from_scenes(self, name: str, step: int = 1) -> dict[Path, str]:
        """The same for `scene8` or `scene15`, taking one in `step` of each class."""
        return {
            file: label
            for folder, label in self._label_of("scene15_and_scene8").items()
            for file in sorted((self.data / name / folder).glob("*.*"))[::step]
        }

    def _label_of(self, column: str) -> dict[str, str]:
        return {name: row["label"] for row in self._rows for name in row[column].split()}
