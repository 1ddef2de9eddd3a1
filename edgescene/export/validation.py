"""Cross-validation. Everything that is fitted, C and calibration too, is fitted inside the fold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgescene.export.calibration import Scores
from edgescene.export.classifier import Classifier, enough, pick, train
from edgescene.export.examples import Example, Progress
from edgescene.export.folds import FOLDS, Indices, deal_folds
from edgescene.export.recipe import Recipe
from edgescene.export.svm import Design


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
    progress: Progress,
    wanted: int | None = None,
) -> Iterator[Answers]:
    """Train on `examples`, and answer for each of their `versions`, such as distorted ones.

    With `wanted`, folds stop once so many examples have been held out.
    """
    folds = deal_folds(examples, recipe.seed)
    splits = enough(folds, wanted or len(examples))
    classifiers: list[Classifier] = []
    for rest, _ in splits:
        progress("Cross-validating", len(classifiers) / len(splits))
        classifiers.append(train(pick(examples, rest), design, recipe))

    count = len(np.unique(folds.of_example))
    method = f"{count}-fold cross-validation"
    if len(splits) < count:
        method = f"{len(splits)} of {FOLDS} folds held out"
    if folds.split_by_time:
        method += (
            f"; optimistic, as the pictures of {_some_of(folds.split_by_time)} come from one"
            " recording or view, which was split by time"
        )
    for version in versions:
        tests = [
            (each, pick(version, held)) for each, (_, held) in zip(classifiers, splits, strict=True)
        ]
        yield Answers(
            [example for _, held in tests for example in held],
            np.concatenate([each.probabilities(held) for each, held in tests]),
            np.concatenate([each.novelty.strangeness(held) > 0.5 for each, held in tests]),
            np.repeat(range(len(tests)), [len(held) for _, held in tests]),
            method,
        )


def _some_of(labels: list[str]) -> str:
    return ", ".join(labels) if len(labels) <= 4 else f"{len(labels)} labels"
