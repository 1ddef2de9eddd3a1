"""One training, and the answers to its questions. The parts are those of `edgescene evaluate`."""

import dataclasses
import time
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.thesis import datasets
from benchmarks.thesis.metrics import s_score
from benchmarks.thesis.plan import Question, Training
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.evaluate.distortions import distortion
from edgescene.export.backbones.registry import networks_for
from edgescene.export.data import corruptions
from edgescene.export.data.dataset import Source
from edgescene.export.data.encoding import Encoding
from edgescene.export.data.extraction import DatasetFeaturizer, Example, Transform
from edgescene.export.data.frames import frames_of
from edgescene.export.recipe import Recipe
from edgescene.export.svm.selection import Classifier, pick, train
from edgescene.export.svm.trainer import SvmConfig
from edgescene.export.training_set import Skipped, featurizer_of
from edgescene.features.extractor import FeatureExtractor
from edgescene.normalize.resample import upright_pixels

_TOO_WIDE_FOR_EVERY_VIEW = 20_000


class Trial:
    """One choice of data set, features, normalizer and fold."""

    def __init__(self, training: Training, folder: Path) -> None:
        self._recipe, self._method = Recipe(features=training.features), training.normalize
        sources = datasets.sources_of(training.dataset, folder)
        # The built-in network's features tell copies of a picture, so all get the same folds.
        plain = described(featurizer_for("builtin", "none", None), sources)
        self._embeddings = {each.source: each.features[0] for each in plain}
        self._train, self._held_out = (
            [each.source for each in pick(plain, part)]
            for part in datasets.split(training.dataset, plain, training.fold)
        )
        self._network = "+".join(self._recipe.networks)
        self._taught = self._examples(self._train, training.normalize, None)
        config = SvmConfig(
            tuple(dict.fromkeys(each.label for each in plain)),
            (self._taught[0].features.shape[1],) if self._network else (),
            unfitted_descriptors=tuple(
                each for each in self._recipe.names if each != self._network
            ),
        )
        self._encoding = Encoding.fit(self._taught, config, 0)
        self._classifiers: dict[str, Classifier] = {}
        self._tests: dict[tuple, list[Example]] = {}

    def answer(self, question: Question) -> float:
        """Measure one figure on the held-out pictures."""
        if question.measure == "milliseconds":
            return self._milliseconds()
        if question[1:] not in self._tests:
            held = self._examples(self._held_out, question.normalize, question.distortion)
            self._tests = {question[1:]: self._encoding.apply(held, 1)}
        test, config = self._tests[question[1:]], self._encoding.config
        if question.measure == "separability":
            return s_score(np.array([each.features[0] for each in test]), config.classes(test))
        if question.measure not in self._classifiers:
            config = dataclasses.replace(config, kernel=question.measure)
            self._classifiers[question.measure] = train(self._encoded, config, self._recipe)
        predicted = self._classifiers[question.measure].probabilities(test).argmax(axis=1)
        return float(np.mean(predicted == config.classes(test)))

    @cached_property
    def _encoded(self) -> list[Example]:
        taught = self._taught
        if sum(self._encoding.config.widths) > _TOO_WIDE_FOR_EVERY_VIEW:
            taught = with_one_view(taught)
        return self._encoding.apply(taught, 1)

    def _examples(self, sources: list[Source], method: str, kind: str | float | None) -> list:
        """Pictures are looked at once for all descriptors, which then work on the grey squares."""
        transform = _noise(kind) if isinstance(kind, float) else distortion(kind)
        found = described(featurizer_for(self._network or "builtin", method, transform), sources)
        return [
            each._replace(
                extracted=each.extracted._replace(embeddings=self._embeddings[each.source][None])
            )
            for each in (found if self._network else map(without_features, found))
        ]

    def _milliseconds(self) -> float:
        plain, times = featurizer_for(self._network or "builtin", "none", None), []
        networks = plain.extractor.networks if self._network else []
        extractor = FeatureExtractor(
            networks, plain.extractor.orientation_network, "none", self._encoding.descriptors
        )
        for source in self._held_out[:: len(self._held_out) // 40 + 1]:
            frame, started = next(frames_of(source)), time.process_time()
            extractor.describe(frame, full_frame_view(frame)[None])
            times.append(time.process_time() - started)
        return float(np.median(times) * 1000)


def with_one_view(examples: list[Example]) -> list[Example]:
    """Keep the first view of the first example, the second of the second, and so on in turn."""
    views = [[at % len(each.features)] for at, each in enumerate(examples)]
    return [
        each._replace(
            extracted=each.extracted._replace(features=each.features[view]), greys=each.greys[view]
        )
        for each, view in zip(examples, views, strict=True)
    ]


def without_features(example: Example) -> Example:
    """Drop the network's features, so that only those of descriptors will be left."""
    extracted = example.extracted._replace(features=example.features[:, :0])
    return example._replace(extracted=extracted, copies=example.copies[:, :0])


def featurizer_for(network: str, method: str, transform: Transform | None) -> DatasetFeaturizer:
    """Return a featurizer that keeps the grey squares, for descriptors to work on later."""
    recipe = Recipe(features=network, normalize=method, copies=0)
    featurizer = featurizer_of(networks_for(recipe, [], lambda *_: None), recipe)
    return DatasetFeaturizer(
        featurizer.extractor, featurizer.identity, transform=transform, keeps_greys=True
    )


def _noise(deviation: float) -> Transform:
    def apply(frame: Frame, random: np.random.Generator) -> Frame:
        grey = upright_pixels(frame, 640).mean(axis=2).astype(np.uint8)
        return Frame.from_rgb(corruptions.dim(grey, 1, 255 * deviation, random))

    return Transform(f"noise of {deviation}", apply)


def described(featurizer: DatasetFeaturizer, sources: list[Source]) -> list[Example]:
    """Return the examples of these sources, on one thread."""
    return featurizer.examples(sources, 1, Skipped(), lambda *_: None)
