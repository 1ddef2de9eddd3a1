"""Cross-validation on a data set whose pictures are all distorted, as in the thesis's chapter 6."""

from pathlib import Path

import numpy as np

from benchmarks.thesis import datasets
from benchmarks.thesis.distorted_plan import Setting
from benchmarks.thesis.plan import best_kernel
from benchmarks.thesis.trial import described, featurizer_for, with_one_view, without_features
from edgescene.evaluate.distortions import Distortion
from edgescene.export.data.encoding import Encoding
from edgescene.export.data.extraction import Example
from edgescene.export.recipe import Recipe
from edgescene.export.svm.selection import pick
from edgescene.export.svm.trainer import SvmConfig, SvmTrainer, margins

_CHOICES_OF_C = (1.0, 3.0, 10.0, 30.0)


class DistortedTrial:
    """The first fold gives the codebooks and C, so that each picture is encoded only once."""

    def __init__(self, setting: Setting, folder: Path) -> None:
        dataset, kind, severity, noise, normalize = setting
        sources = datasets.sources_of(dataset, folder)
        plain = described(featurizer_for("builtin", "none", None), sources)
        self._split = lambda fold: datasets.split(dataset, plain, fold)
        transform = Distortion(kind, severity, noise or None).transform
        self._examples = described(featurizer_for("builtin", normalize, transform), sources)
        self._labels = tuple(dict.fromkeys(each.label for each in plain))

    def percent_right(self, features: str, folds: int) -> list[float]:
        """Return the accuracy on each of the first folds."""
        examples, config = self._encoded(features)
        found, choices = [], _CHOICES_OF_C
        for fold in range(folds):
            taught, held_out = (pick(examples, part) for part in self._split(fold))
            if features.endswith("spm"):  # all views of these would take too long
                taught = with_one_view(taught)
            trainer, truths = SvmTrainer(taught, config), config.classes(held_out)
            by_c = {
                c: 100 * np.mean(margins(trainer.fit(c), held_out).argmax(axis=1) == truths)
                for c in choices
            }
            choices = (max(by_c, key=by_c.get),)
            found.append(max(by_c.values()))
        return found

    def _encoded(self, features: str) -> tuple[list[Example], SvmConfig]:
        recipe, examples = Recipe(features=features), self._examples
        widths = (examples[0].features.shape[1],) if recipe.networks else ()
        if not recipe.networks:
            examples = [*map(without_features, examples)]
        descriptors = tuple(name for name in recipe.names if name not in recipe.networks)
        config = SvmConfig(self._labels, widths, best_kernel(features), descriptors)
        encoding = Encoding.fit(pick(examples, self._split(0)[1]), config, 0)
        return encoding.apply(examples, 1), encoding.config
