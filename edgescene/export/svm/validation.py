"""Cross-validation. Dictionaries, scaling, C and calibration are all fitted inside the fold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Indices, Scores
from edgescene.export.data.encoding import Encoding
from edgescene.export.data.extraction import Example, Progress
from edgescene.export.recipe import Recipe
from edgescene.export.svm.estimator import Design
from edgescene.export.svm.folds import FOLDS, Folds, deal_folds
from edgescene.export.svm.selection import enough, pick, train

HELD_OUT = "the data's own valid and test parts"


class Answers(NamedTuple):
    """What was said of examples that the classifier had not seen."""

    examples: list[Example]
    probabilities: Scores  # (examples, labels)
    unknown: NDArray[np.bool_]
    folds: Indices
    method: str


def cross_validate(
    examples: Sequence[Example],
    versions: Sequence[Sequence[Example]],
    design: Design,
    recipe: Recipe,
    threads: int,
    progress: Progress,
    wanted: int | None = None,
) -> list[Answers]:
    """Train on `examples`, and answer for each of their `versions`, such as distorted ones.

    With `wanted`, folds stop once so many examples have been held out. A data set that is split
    already is trained on its train part, and answered for on the rest.
    """

    def answered(rest: Indices, held: Indices) -> list[tuple[Scores, Scores]]:
        encoding = Encoding.learn(pick(examples, rest), design, recipe.seed)
        classifier = train(encoding.apply(pick(examples, rest), threads), encoding.design, recipe)
        tests = (encoding.apply(pick(version, held), threads) for version in versions)
        return [(classifier.probabilities(t), classifier.novelty.novelty_score(t)) for t in tests]

    is_held_out = np.array([example.source.held_out for example in examples])
    if is_held_out.any():
        splits = [(np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out))]
        parts, method = np.arange(len(examples)) % FOLDS, HELD_OUT
    else:
        folds = deal_folds(examples, recipe.seed)
        splits = enough(folds, wanted or len(examples))
        parts, method = folds.of_example, _method(folds, len(splits))
    by_fold = []
    for done, split in enumerate(splits):
        progress("Scoring" if is_held_out.any() else "Cross-validating", done / len(splits))
        by_fold.append(answered(*split))

    held = np.concatenate([held for _, held in splits])
    return [
        Answers(
            pick(version, held),
            np.concatenate([probabilities for probabilities, _ in said]),
            np.concatenate([novelty_score > 0.5 for _, novelty_score in said]),
            parts[held],
            method,
        )
        for version, *said in zip(versions, *by_fold, strict=True)
    ]


def _method(folds: Folds, used: int) -> str:
    count, timed = len(np.unique(folds.of_example)), folds.split_by_time
    method = (
        f"{used} of {FOLDS} folds held out" if used < count else f"{count}-fold cross-validation"
    )
    if timed:
        labels = ", ".join(timed) if len(timed) <= 4 else f"{len(timed)} labels"
        method += (
            f"; optimistic, as the pictures of {labels} come from one recording or view, which was"
            " split by time"
        )
    return method
