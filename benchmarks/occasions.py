"""Models that `export` makes with default settings, scored on another occasion."""

import logging
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import edgescene
from benchmarks import peer
from benchmarks.occasion_sets import Labelled, Occasions, occasions
from edgescene.export.recipe import Recipe
from edgescene.export.teach import Report, teach
from edgescene.model.model import Model
from edgescene.model.prediction import UNKNOWN
from edgescene.util.parallel import cores
from export.builtin import places

_COLUMNS = "export prints", "as reported", "best label", "peer", "elsewhere unknown"


def taught_from(pictures: Labelled, scratch: Path, **recipe: object) -> tuple[Model, Report]:
    """Lay the pictures out in a plain folder for each label, and export them."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for file, label in pictures.items():
        (folder / "data" / label).mkdir(parents=True, exist_ok=True)
        (folder / "data" / label / file.name).symlink_to(file.resolve())
    report = teach(Recipe(folder / "data", folder / "model", **recipe))
    return edgescene.load(folder / "model"), report


def labels_of(model: Model, files: Labelled | list[Path]) -> np.ndarray:
    return np.array([each.label for each in model.classify_many(files, threads=cores())])


def another_occasion(data: Path, more: Path, part: str = "test") -> None:
    """Print the accuracy on each set, and how well untaught places are noticed."""
    logging.getLogger("edgescene").setLevel(logging.ERROR)
    elsewhere, rival = places.pictures(data, part)[::3], peer.Peer(peer.stock_graph())
    rows, untaught = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        for each in occasions(more, scratch := Path(name), part):
            model, report = taught_from(each.taught, scratch)
            said, truth = [*model.classify_many(each.scored)], np.array([*each.scored.values()])
            head = peer.head().fit(rival.features_of(each.taught), [*each.taught.values()])
            figures = (
                report.manifest.accuracy.top1,
                np.mean(truth == [answer.label for answer in said]),
                np.mean(truth == [answer.top(1)[0].label for answer in said]),
                head.score(rival.features_of(each.scored), truth),
                np.mean(labels_of(model, elsewhere) == UNKNOWN),
            )
            rows[each.name].append(figures)
            if each.name.startswith(("shop", "campus, the other")):
                untaught[each.name].append(_untaught_part(each, scratch))
    print(f"\n{'Another occasion':36}" + "".join(f"{column:>19}" for column in _COLUMNS))
    for title, figures in rows.items():
        print(f"{title:36}" + "".join(f"{value:19.1%}" for value in np.mean(figures, axis=0)))
    for title, shares in untaught.items():
        others, taught, unsure, lost = np.mean(shares, axis=0)
        print(
            f"{title}, a third of it untaught: unknown for {others:.0%} of that and {taught:.0%} of"
            f" the rest; with --min-confidence 0.8, for {unsure:.0%} and {lost:.0%}"
        )


def _untaught_part(site: Occasions, scratch: Path) -> list[float]:
    left_out = sorted({*site.taught.values()})[1::3]
    rest = {file: label for file, label in site.taught.items() if label not in left_out}
    said = [*taught_from(rest, scratch)[0].classify_many(site.scored)]
    is_unknown = np.array([answer.label == UNKNOWN for answer in said])
    is_unsure = is_unknown | [answer.confidence < 0.8 for answer in said]
    is_untaught = np.isin([*site.scored.values()], left_out)
    return [
        each[part].mean()
        for each in (is_unknown, is_unsure)
        for part in (is_untaught, ~is_untaught)
    ]
