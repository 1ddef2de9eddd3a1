"""The built-in model's SVM, which has one more class than there are labels: no place at all."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from edgescene.core.arrays import Pixels
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.export.data.dataset import Source
from edgescene.export.data.extraction import Example
from edgescene.export.onnx_io.builder import finished
from edgescene.export.onnx_io.classifier import calibrated_logits
from edgescene.export.svm.calibration import calibrate
from edgescene.export.svm.trainer import SvmConfig, SvmTrainer, margins
from edgescene.features.extractor import FrameFeatures
from edgescene.features.network import Network
from edgescene.model.prediction import UNKNOWN
from edgescene.sources.images.reader import read_image
from edgescene.util.parallel import threaded
from export.builtin import augment
from export.builtin.distillation_set import DistillationSet
from export.builtin.labels import Labels
from export.builtin.recipe import Recipe

_SOFTNESS = 0.15  # of the step from a label to `unknown`, in probability


class BuiltinClassifier(NamedTuple):
    svm: Pipeline
    least_probability: float  # below which the best label becomes `unknown`

    def graph(self, labels: int) -> bytes:
        model, add, logits = calibrated_logits(self.svm)
        places = add("Slice", add("Softmax", logits, axis=1), [0], [labels], [1])
        shortfall = add("Sub", self.least_probability, add("ReduceMax", places, [1]))
        add.outputs(
            calibrated=(add("Softmax", add("Slice", logits, [0], [labels], [1]), axis=1), labels),
            novelty_score=(add("Sigmoid", add("Div", shortfall, _SOFTNESS)), 1),
        )
        return finished(model)


def training_labels(pictures: DistillationSet, sure: float) -> list[str | None]:
    """Label each picture by its folder or, failing that, by SigLIP if it is `sure` enough."""
    labels, classes = pictures.labels, (*pictures.labels.names, UNKNOWN)
    groups = [[labels.label_of(each) == name for name in classes] for each in labels.categories]
    chosen: list[str | None] = []
    for item, opinion in zip(pictures.items, pictures.opinions.numpy() @ groups, strict=True):
        by_teacher = classes[opinion.argmax()] if opinion.max() >= sure else None
        by_folder = labels.label_of(labels.category_of(item.file))
        if item.kind in ("smear", "face", "document"):
            chosen.append(UNKNOWN)
        elif item.kind == "close-up":  # a part of a room is a poor example of the room
            chosen.append(UNKNOWN if by_teacher == UNKNOWN else None)
        else:
            chosen.append(by_folder if by_folder and by_teacher != UNKNOWN else by_teacher)
    return chosen


def training_examples(
    network: Network, pictures: DistillationSet, recipe: Recipe, jobs: int
) -> list[Example]:
    """Describe each labelled picture as it is, and in some views like those of training."""
    settings, shares = recipe.classifier, recipe.stages[-1].shares

    def described(numbered: tuple[int, str]) -> Example:
        index, label = numbered
        pixels, random = pictures.pixels[index], np.random.default_rng([recipe.seed, index])
        windows = [augment.random_window(random, shares) for _ in range(settings.copies)]
        views = [
            augment.random_view(pixels, each, network.size, shares, random) for each in windows
        ]
        return _example(network, Source(pictures.items[index].file, label), pixels, views)

    labelled = [each for each in enumerate(training_labels(pictures, settings.sure)) if each[1]]
    return list(threaded(described, labelled, jobs, 100))  # type: ignore[arg-type]


def held_out_examples(network: Network, labelled: dict[Path, str]) -> list[Example]:
    return [
        _example(network, Source(file, label), read_image(file).planes[0], [])
        for file, label in labelled.items()
    ]


def fit_classifier(
    train: Sequence[Example], tune: Sequence[Example], labels: Labels, recipe: Recipe
) -> BuiltinClassifier:
    settings, width = recipe.classifier, train[0].features.shape[1]
    config = SvmConfig((*labels.names, UNKNOWN), (width,), balance=settings.balance)
    svm = SvmTrainer(train, config).fit(settings.c)
    scores = margins(svm, tune)
    calibration, _ = calibrate(scores[:, :-1], config.classes(tune))
    best = calibration(scores)[:, :-1].max(axis=1)
    svm[-1].set_params(calibration=calibration)
    return BuiltinClassifier(svm, float(np.quantile(best, settings.rejected)))


def _example(network: Network, source: Source, pixels: Pixels, copies: list[Pixels]) -> Example:
    frames = [Frame.from_rgb(picture) for picture in (pixels, *copies)]
    outputs = [next(network.run(frame, full_frame_view(frame)[None])) for frame in frames]
    rows, view = np.array([output.features for output in outputs]), full_frame_view(frames[0])
    extracted = FrameFeatures(rows[:1], view[None], outputs[0].roll_vector, outputs[0].blank)
    return Example(source, 0, extracted, rows[1:])
