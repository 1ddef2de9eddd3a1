"""The SVM, with a C, a calibration and a threshold for `unknown` from held-out pictures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from edgescene.core.arrays import Indices, Scores
from edgescene.export.data.extraction import Example
from edgescene.export.recipe import Recipe
from edgescene.export.svm.calibration import Calibration, calibrate
from edgescene.export.svm.estimator import Design, Problem, margins
from edgescene.export.svm.folds import Folds, deal_folds
from edgescene.export.svm.open_set import Novelty

_CHOICES_OF_C = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
_WORTHWHILE = 0.98  # a larger C must leave no more than this share of the held-out loss
_ENOUGH_HELD_OUT = 500  # pictures; a large set needs only one of its folds
_REJECTED = 0.095  # of taught scenes, as the price of noticing untaught ones
_KERNEL_NAMES = {"linear": "linear", "rbf": "RBF", "hik": "histogram-intersection"}
# SciPy's wheel has a BLAS of its own, whose idle threads would spin on the cores that NumPy's need.
_LOADED = ThreadpoolController()
_SCIPYS_BLAS = _LOADED.select(
    filepath=[each["filepath"] for each in _LOADED.info() if "scipy.libs" in each["filepath"]]
)


class Classifier(NamedTuple):
    svm: Pipeline
    calibration: Calibration
    novelty: Novelty

    def probabilities(self, examples: Sequence[Example]) -> Scores:
        return self.calibration(margins(self.svm, examples))

    def summary(self, design: Design) -> str:
        return (
            f"{_KERNEL_NAMES[design.kernel]} SVM, one against all, C={self.svm[-1].C:g},"
            " calibrated by Platt's method"
        )


@_SCIPYS_BLAS.wrap(limits=1)  # type: ignore[untyped-decorator]
def train(examples: Sequence[Example], design: Design, recipe: Recipe) -> Classifier:
    folds = deal_folds(examples, recipe.seed)
    everything = np.arange(len(examples))
    # With one picture in all, nothing can be held out.
    splits = enough(folds, _ENOUGH_HELD_OUT) or [(everything, everything)]
    classes = design.classes(examples)[np.concatenate([held for _, held in splits])]
    problem = Problem(examples, design)
    c, calibration = _best_c(problem, splits, classes, (recipe.c,) if recipe.c else _CHOICES_OF_C)

    novelty = Novelty.of(examples, design)
    if recipe.unknown:
        likeness = [
            Novelty.of(pick(examples, rest), design).likeness(pick(examples, held))
            for rest, held in splits
        ]
        novelty = novelty.tuned(np.vstack(likeness), classes, _REJECTED, bool(folds.split_by_time))
    return Classifier(problem.solve(c), calibration, novelty)


def enough(folds: Folds, wanted: int) -> list[tuple[Indices, Indices]]:
    """The first splits that together hold out so many."""
    splits = [(rest, held) for rest, held in folds.splits() if len(rest)]
    before = np.cumsum([0, *(len(held) for _, held in splits)])
    return [split for split, count in zip(splits, before, strict=False) if count < wanted]


def pick(examples: Sequence[Example], indices: Indices) -> list[Example]:
    return [examples[index] for index in indices]


def _best_c(
    problem: Problem,
    splits: list[tuple[Indices, Indices]],
    classes: Indices,
    choices: tuple[float, ...],
) -> tuple[float, Calibration]:
    """Judged by the calibrated loss, which moves smoothly where accuracy jumps."""
    best, least_loss = (choices[0], Calibration()), np.inf
    for c in choices:
        scores = np.concatenate([problem.held_out(c, *split) for split in splits])
        calibration, loss = calibrate(scores, classes)
        if loss > _WORTHWHILE * least_loss:
            break
        best, least_loss = (c, calibration), loss
    return best
