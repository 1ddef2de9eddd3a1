"""Choosing C, the calibration and the threshold for `unknown` on held-out pictures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from edgescene.core.arrays import Indices, Scores
from edgescene.export.data.extraction import Example
from edgescene.export.recipe import Recipe
from edgescene.export.svm.calibration import Calibration, calibrate
from edgescene.export.svm.folds import FOR_TUNING, Split, stratified_group_folds
from edgescene.export.svm.open_set import Novelty
from edgescene.export.svm.trainer import SvmConfig, SvmTrainer, margins

_CHOICES_OF_C = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
_WORTHWHILE = 0.98  # a larger C must leave no more than this share of the held-out loss; by eye
_ENOUGH_HELD_OUT = 500  # pictures; a large set needs only one of its folds
# For light that was never taught. On the tuning sets, each still leaves 90% of other places out.
_LEAST_ALLOWANCE, _LEAST_FOR_A_FIXED_VIEW = 0.05, 0.2
_KERNEL_NAMES = {"linear": "linear", "rbf": "RBF", "hik": "histogram-intersection"}
# SciPy's wheel has a BLAS of its own, whose idle threads would spin on the cores that NumPy's need.
_LOADED = ThreadpoolController()
_SCIPYS_BLAS = _LOADED.select(
    filepath=[pool["filepath"] for pool in _LOADED.info() if "scipy.libs" in pool["filepath"]]
)


class Classifier(NamedTuple):
    """A fitted scaler and calibrated SVM, and the detector of untaught scenes.

    Attributes:
        confusion: (labels, labels), how often the tuning folds took a row's label for a column's.
    """

    svm: Pipeline
    novelty: Novelty
    confusion: Indices

    def probabilities(self, examples: Sequence[Example]) -> Scores:
        """Return calibrated probabilities from each example's views, as (examples, labels)."""
        return np.asarray(self.svm[-1].calibration(margins(self.svm, examples)))


def describe_svm(svm: Pipeline) -> str:
    """Say what kind of SVM this is, for a manifest."""
    kernel, c = _KERNEL_NAMES[svm[-1].kernel], svm[-1].C
    return f"{kernel} SVM, one against all, C={c:g}, calibrated by Platt's method"


@_SCIPYS_BLAS.wrap(limits=1)  # type: ignore[untyped-decorator]
def train(examples: Sequence[Example], config: SvmConfig, recipe: Recipe) -> Classifier:
    """Tune a classifier by cross-validation, and fit it to all the examples."""
    splits = _tuning_splits(examples, recipe.seed)
    trainer, novelty = SvmTrainer(examples, config), train_novelty(examples, config, recipe, splits)
    confusion = np.zeros((len(config.labels),) * 2, np.intp)
    if config.tuned:
        return Classifier(trainer.fit(*config.tuned), novelty, confusion)
    truths = config.classes(examples)[np.concatenate([split.held_out for split in splits])]
    # Any C tells the states of one day apart, but a small one learns too little from the copies.
    choices = (recipe.c,) if recipe.c else _CHOICES_OF_C[2 if config.fixed_view else 0 :]
    c, calibration, scores = _best_c(trainer, splits, truths, choices)
    np.add.at(confusion, (truths, scores.argmax(axis=1)), 1)
    return Classifier(trainer.fit(c, calibration), novelty, confusion)


def train_novelty(
    examples: Sequence[Example], config: SvmConfig, recipe: Recipe, splits: Sequence[Split] = ()
) -> Novelty:
    """Fit the detector of untaught scenes, with each label's allowance from held-out pictures."""
    classes, labels = config.classes(examples), len(config.labels)
    novelty = Novelty.fit(examples, classes, labels)
    if recipe.labels:  # all that an allowance lets in would be lost to the named labels
        return novelty._replace(allowances=np.zeros(labels))
    if not recipe.unknown:
        return novelty
    splits = splits or _tuning_splits(examples, recipe.seed)
    by_split = [
        Novelty.fit(pick(examples, taught), classes[taught], labels).margins(pick(examples, others))
        for taught, others in splits
    ]
    truths = classes[np.concatenate([split.held_out for split in splits])]
    novelty = novelty.tuned(np.vstack(by_split), truths)
    least = _LEAST_FOR_A_FIXED_VIEW if config.fixed_view else _LEAST_ALLOWANCE
    return novelty._replace(allowances=novelty.allowances.clip(least))


def _tuning_splits(examples: Sequence[Example], seed: int) -> list[Split]:
    folds, everything = stratified_group_folds(examples, seed, FOR_TUNING), np.arange(len(examples))
    # With one picture in all, nothing can be held out.
    return folds.splits(_ENOUGH_HELD_OUT) or [Split(everything, everything)]


def pick(examples: Sequence[Example], indices: Indices) -> list[Example]:
    """Return the examples at these indices."""
    return [examples[index] for index in indices]


def _best_c(
    trainer: SvmTrainer, splits: list[Split], classes: Indices, choices: tuple[float, ...]
) -> tuple[float, Calibration, Scores]:
    """Judge by the calibrated loss, which moves smoothly where accuracy jumps."""
    best, least_loss = (choices[0], Calibration(), np.empty(0)), np.inf
    for c in choices:
        scores = np.concatenate([trainer.held_out_margins(c, *split) for split in splits])
        calibration, loss = calibrate(scores, classes)
        if loss > _WORTHWHILE * least_loss:
            break
        best, least_loss = (c, calibration, scores), loss
    return best
