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
from edgescene.export.svm.folds import Split, stratified_group_folds
from edgescene.export.svm.open_set import Novelty
from edgescene.export.svm.trainer import SvmConfig, SvmTrainer, margins

_CHOICES_OF_C = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
_WORTHWHILE = 0.98  # a larger C must leave no more than this share of the held-out loss; by eye
_ENOUGH_HELD_OUT = 500  # pictures; a large set needs only one of its folds
_REJECTED = 0.095  # of taught scenes, as the price of noticing untaught ones; chosen, not tuned
_KERNEL_NAMES = {"linear": "linear", "rbf": "RBF", "hik": "histogram-intersection"}
# SciPy's wheel has a BLAS of its own, whose idle threads would spin on the cores that NumPy's need.
_LOADED = ThreadpoolController()
_SCIPYS_BLAS = _LOADED.select(
    filepath=[pool["filepath"] for pool in _LOADED.info() if "scipy.libs" in pool["filepath"]]
)


class Classifier(NamedTuple):
    """A fitted scaler and calibrated SVM, and the detector of untaught scenes."""

    svm: Pipeline
    novelty: Novelty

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
    folds = stratified_group_folds(examples, recipe.seed)
    everything = np.arange(len(examples))
    # With one picture in all, nothing can be held out.
    splits = folds.splits(_ENOUGH_HELD_OUT) or [Split(everything, everything)]
    classes = config.classes(examples)[np.concatenate([split.held_out for split in splits])]
    trainer = SvmTrainer(examples, config)
    c, calibration = _best_c(trainer, splits, classes, (recipe.c,) if recipe.c else _CHOICES_OF_C)

    novelty = Novelty.fit(examples, config)
    if recipe.unknown:
        cosines = [
            Novelty.fit(pick(examples, split.train), config).cosines(pick(examples, split.held_out))
            for split in splits
        ]
        novelty = novelty.tuned(np.vstack(cosines), classes, _REJECTED, bool(folds.split_by_time))
    return Classifier(trainer.fit(c, calibration), novelty)


def pick(examples: Sequence[Example], indices: Indices) -> list[Example]:
    """Return the examples at these indices."""
    return [examples[index] for index in indices]


def _best_c(
    trainer: SvmTrainer, splits: list[Split], classes: Indices, choices: tuple[float, ...]
) -> tuple[float, Calibration]:
    """Judge by the calibrated loss, which moves smoothly where accuracy jumps."""
    best, least_loss = (choices[0], Calibration()), np.inf
    for c in choices:
        scores = np.concatenate([trainer.held_out_margins(c, *split) for split in splits])
        calibration, loss = calibrate(scores, classes)
        if loss > _WORTHWHILE * least_loss:
            break
        best, least_loss = (c, calibration), loss
    return best
