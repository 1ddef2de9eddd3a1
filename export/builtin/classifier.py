"""The built-in model's SVM, which has one more class than there are labels: no place at all."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from edgescene.core.arrays import Features, Indices, Pixels, Scores
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.export.onnx_io.builder import finished
from edgescene.export.onnx_io.classifier import calibrated_logits, widen_input
from edgescene.export.svm.calibration import calibrate
from edgescene.export.svm.estimator import SquaredHingeSVC
from edgescene.export.svm.scaler import BlockScaler
from edgescene.features.network import Network
from edgescene.model.prediction import UNKNOWN
from edgescene.sources.images.reader import read_image
from edgescene.util.parallel import threaded
from export.builtin import augment
from export.builtin.distillation_set import DistillationSet
from export.builtin.labels import Labels
from export.builtin.recipe import ClassifierSettings, Recipe
from export.builtin.student import EMBEDDING

_SOFTNESS = 0.15  # of the step from a label to `unknown`, in probability
_LEAST_SHARE = 0.12  # of a picture's soft label; smaller ones would only make the fit slower


class BuiltinClassifier(NamedTuple):
    """The SVM, and when its answer is `unknown`.

    That is when the best label is less probable than `least_probability`, or than no place at all
    times `no_place_weight`.
    """

    svm: Pipeline
    least_probability: float
    no_place_weight: float

    def graph(self, labels: int, width: int) -> bytes:
        """Return the graph for features of that width, of which it reads the embedding."""
        model, add, logits = calibrated_logits(self.svm)
        probabilities = add("Softmax", logits, axis=1)
        best = add("ReduceMax", add("Slice", probabilities, [0], [labels], [1]), [1])
        no_place = add("Slice", probabilities, [labels], [labels + 1], [1])
        needed = add("Max", add("Mul", no_place, self.no_place_weight), self.least_probability)
        add.outputs(
            calibrated=(add("Softmax", add("Slice", logits, [0], [labels], [1]), axis=1), labels),
            novelty_score=(add("Sigmoid", add("Div", add("Sub", needed, best), _SOFTNESS)), 1),
        )
        widen_input(model.graph, width)
        return finished(model)


def soft_labels(pictures: DistillationSet, folder_share: float) -> Scores:
    """Return (pictures, labels + 1): SigLIP's probabilities, mixed with the folder's label."""
    labels, classes = pictures.labels, (*pictures.labels.names, UNKNOWN)
    groups = [[labels.label_of(each) == name for name in classes] for each in labels.categories]
    shares: Scores = pictures.opinions.numpy() @ groups
    for row, item in zip(shares, pictures.items, strict=True):
        label = labels.label_of(labels.category_of(item.file))
        if item.kind in ("smear", "face", "document"):
            row[:-1], row[-1] = 0, 1
        elif label and item.kind != "close-up":
            row *= 1 - folder_share
            row[classes.index(label)] += folder_share
    return shares


def training_embeddings(
    network: Network, pictures: DistillationSet, recipe: Recipe, jobs: int
) -> Features:
    """Return (pictures, views, 672): each picture as it is, and in views like those of training."""
    shares = recipe.classifier.shares

    def embed_views(index: int) -> Features:
        pixels, random = pictures.pixels[index], np.random.default_rng([recipe.seed, index])
        windows = [augment.random_window(random, shares) for _ in range(recipe.classifier.copies)]
        views = [
            augment.random_view(pixels, window, network.size, shares, random) for window in windows
        ]
        return _embed(network, [pixels, *views])

    return np.array(list(threaded(embed_views, range(len(pictures.items)), jobs, 100)))


def held_out_embeddings(network: Network, files: Sequence[Path]) -> Features:
    """Return (files, 672)."""
    return _embed(network, [read_image(file).planes[0] for file in files])


def fit_classifier(
    embeddings: Features,
    shares: Scores,
    tune: Features,
    tune_classes: Indices,
    labels: Labels,
    settings: ClassifierSettings,
) -> BuiltinClassifier:
    """Fit to soft labels: a picture counts for each of its labels, weighted by that one's share."""
    embeddings, tune = embeddings[..., :EMBEDDING], tune[:, :EMBEDDING]
    pictures, classes = np.nonzero(shares > _LEAST_SHARE)
    weights, views = shares[pictures, classes], embeddings.shape[1]
    weights *= np.bincount(classes, weights)[classes] ** -settings.balance
    scaler = BlockScaler().fit(embeddings[:, 0])
    svm = SquaredHingeSVC(settings.c).fit(
        scaler.transform(embeddings[pictures].reshape(-1, EMBEDDING)),
        classes.repeat(views),
        (weights / weights.mean() / views).repeat(views),
    )
    tune = scaler.transform(tune)
    svm.calibration, _ = calibrate(svm.margins(tune)[:, :-1], tune_classes)
    is_rare = np.isin((*labels.names, UNKNOWN), settings.rare_labels)
    svm.intercept_ += is_rare * np.log(settings.rare_odds) / svm.calibration.slope

    probabilities = svm.predict_proba(tune)
    best = probabilities[:, :-1].max(axis=1)
    best[best < settings.no_place_weight * probabilities[:, -1]] = 0  # unknown in any case
    least = float(np.quantile(best, settings.rejected))
    return BuiltinClassifier(make_pipeline(scaler, svm), least, settings.no_place_weight)


def _embed(network: Network, pictures: list[Pixels]) -> Features:
    frames = map(Frame.from_rgb, pictures)
    outputs = [next(network.run(frame, full_frame_view(frame)[None])) for frame in frames]
    return np.array([output.features for output in outputs])
