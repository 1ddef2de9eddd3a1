"""Cross-validation. All is fitted inside the fold, except C and calibration that come `tuned`."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Indices, Scores
from edgescene.export.data.encoding import Encoding
from edgescene.export.data.extraction import Example, Progress
from edgescene.export.recipe import Recipe
from edgescene.export.svm.folds import FOLDS, Folds, Split, stratified_group_folds
from edgescene.export.svm.selection import pick, train
from edgescene.export.svm.trainer import SvmConfig

HELD_OUT = "the data's own valid and test parts"


class Answers(NamedTuple):
    """Predictions for examples that the classifier was not trained on."""

    examples: list[Example]
    probabilities: Scores  # (examples, labels)
    unknown: NDArray[np.bool_]
    folds: Indices
    method: str

    def match(self, classes: Indices) -> NDArray[np.bool_]:
        """Say for each example whether `classify` would give this class."""
        return np.asarray((self.probabilities.argmax(axis=1) == classes) & ~self.unknown)


def blank_is_unknown(taught: Sequence[Example]) -> bool:
    """Say whether a blank frame is `unknown`: not if half of some label's pictures are blank."""
    pictures = Counter(example.label for example in taught)
    blanks = Counter(example.label for example in taught if example.extracted.blank)
    return all(2 * blanks[label] < count for label, count in pictures.items())


def cross_validate(
    examples: Sequence[Example],
    versions: Sequence[Sequence[Example]],
    config: SvmConfig,
    recipe: Recipe,
    threads: int,
    progress: Progress,
    enough: int | None = None,
    trained_on: Sequence[Example] | None = None,
) -> list[Answers]:
    """Train on `examples`, and predict for each of their `versions`, such as distorted ones.

    Folds stop once `enough` examples have been held out. A data set that is split already is
    trained on its train part, and predicted for on the rest. If another version is to be
    `trained_on`, `examples` still decide the folds, since duplicates are known only by them.
    """

    def predict(split: Split) -> list[tuple[Scores, NDArray[np.bool_]]]:
        taught = pick(trained_on or examples, split.train)
        encoding = Encoding.fit(taught, config, recipe.seed)
        classifier = train(encoding.apply(taught, threads), encoding.config, recipe)
        rejects_blanks, predictions = blank_is_unknown(taught), []
        for version in versions:
            tests = encoding.apply(pick(version, split.held_out), threads)
            is_blank = np.array([test.extracted.blank for test in tests])
            unknown = (classifier.novelty.logits(tests) > 0) | (is_blank & rejects_blanks)
            predictions.append((classifier.probabilities(tests), unknown))
        return predictions

    is_held_out = np.array([example.source.held_out for example in examples])
    if is_held_out.any():
        splits = [Split(np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out))]
        parts, method = np.arange(len(examples)) % FOLDS, HELD_OUT
    else:
        folds = stratified_group_folds(examples, recipe.seed)
        splits = folds.splits(enough)
        parts, method = folds.of_example, _method(folds, len(splits))
    by_fold = []
    for done, split in enumerate(splits):
        progress("Scoring" if is_held_out.any() else "Cross-validating", done / len(splits))
        by_fold.append(predict(split))

    held_out = np.concatenate([split.held_out for split in splits])
    return [
        Answers(
            pick(version, held_out),
            np.concatenate([probabilities for probabilities, _ in predictions]),
            np.concatenate([unknown for _, unknown in predictions]),
            parts[held_out],
            method,
        )
        for version, *predictions in zip(versions, *by_fold, strict=True)
    ]


def _method(folds: Folds, used: int) -> str:
    count, labels = len(np.unique(folds.of_example)), folds.of_one_occasion
    method = (
        f"{used} of {FOLDS} folds held out" if used < count else f"{count}-fold cross-validation"
    )
    if labels:
        named = ", ".join(labels) if len(labels) <= 4 else f"{len(labels)} labels"
        method += (
            f"; optimistic, as little or nothing of {named} comes from a second occasion: record"
            " again on another day, or in other light"
        )
    return method
