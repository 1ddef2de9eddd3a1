"""The built-in model's SVM: fitted on `train`, calibrated on `tune` and scored on `test`."""

from pathlib import Path

import cv2
import numpy as np

from edgescene.atomic import replacing
from edgescene.export.calibration import calibrate
from edgescene.export.examples import Example, describe
from edgescene.export.save import save_checked
from edgescene.export.svm import fit_svm, summary
from edgescene.export.svm_graph import OLDEST_RUNTIME
from edgescene.features.network import Features, Network
from edgescene.model.manifest import Accuracy, Manifest, Preprocessing
from edgescene.normalize.methods import DEFAULT_NORMALIZER
from edgescene.normalize.views import MIRROR, whole
from edgescene.sources.frame import Frame
from edgescene.sources.images import read_image
from export.builtin.everyday import EverydayScenes
from export.builtin.recipe import ClassifierSettings, Recipe

_ORIGIN = (
    "timm/mobilenetv4_conv_small.e2400_r224_in1k, distilled from facebook/dinov2-small on"
    " Places365 pictures (for non-commercial research and education)"
)


def training_pictures(scenes: EverydayScenes, settings: ClassifierSettings) -> dict[Path, str]:
    """Only colour pictures. scene15 is grey and has few of the labels, so it is left out."""
    highways = scenes.from_scenes("scene8", settings.highway_step)
    return (
        scenes.from_places("train")
        | scenes.from_scenes("scene8", settings.scene8_step)
        | {path: label for path, label in highways.items() if label == "highway"}
    )


def in_grey(frame: Frame) -> Frame:
    return Frame.from_rgb(np.asarray(cv2.cvtColor(frame.planes[0], cv2.COLOR_RGB2GRAY), np.uint8))


def write_model(
    graph: bytes, basis: Features, scenes: EverydayScenes, recipe: Recipe, output: Path
) -> None:
    network, settings, labels = Network(graph), recipe.classifier, scenes.labels
    random = np.random.default_rng(recipe.seed)

    def plain(path: Path, label: str) -> Example:
        return describe(network, read_image(path), label, DEFAULT_NORMALIZER, 0, random)

    def with_copies(path: Path, label: str) -> Example:
        """Every label gets grey copies, so that grey says nothing of the label."""
        frame = read_image(path)
        example = describe(
            network, frame, label, DEFAULT_NORMALIZER, settings.rolled_copies, random
        )
        grey, _ = network.look(in_grey(frame), [whole(frame) @ MIRROR])
        return example._replace(copies=np.vstack([example.copies, grey]))

    train = [with_copies(*each) for each in training_pictures(scenes, settings).items()]
    svm = fit_svm(train, labels, settings.c, settings.balance, basis)

    tune = [plain(*each) for each in scenes.from_places("tune").items()]
    margins = np.array([svm.margins(example.seen) for example in tune])
    classes = np.array([labels.index(example.label) for example in tune])
    svm = svm._replace(calibration=calibrate(margins, classes))

    test = {path: plain(path, label) for path, label in scenes.from_places("test").items()}
    hits = [labels[svm.probabilities(each.seen).argmax()] == each.label for each in test.values()]
    manifest = Manifest(
        labels=labels,
        settings=scenes.settings,
        preprocessing=Preprocessing(network.size),
        normalize=DEFAULT_NORMALIZER,
        blank_is_unknown=True,
        network=_ORIGIN,
        classifier=summary(settings.c),
        accuracy=Accuracy(float(np.mean(hits)), len(hits), "Places365, unseen in training"),
        oldest_runtime=OLDEST_RUNTIME,
    )
    with replacing(output) as draft:
        save_checked(draft, manifest, graph, svm, test)
