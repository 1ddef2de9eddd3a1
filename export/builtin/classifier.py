"""The built-in model's SVM: fitted on `train`, calibrated on `tune` and scored on `test`."""

from pathlib import Path

import cv2
import numpy as np

from edgescene.atomic import replacing
from edgescene.export.calibration import calibrate
from edgescene.export.classifier import Classifier
from edgescene.export.dataset import Source
from edgescene.export.examples import Change, Describer, Example
from edgescene.export.graphs import OLDEST_RUNTIME
from edgescene.export.material import Skipped, describer_of
from edgescene.export.networks.choose import Choice
from edgescene.export.novelty import Novelty
from edgescene.export.recipe import Recipe as ExportRecipe
from edgescene.export.save import save_checked
from edgescene.export.svm import Design, Problem, margins
from edgescene.features.network import Features
from edgescene.model.archive import Graphs
from edgescene.model.manifest import Accuracy, Manifest, NetworkEntry, Preprocessing
from edgescene.normalize.methods import DEFAULT_NORMALIZER
from edgescene.sources.frame import Frame
from export.builtin.everyday import EverydayScenes
from export.builtin.recipe import ClassifierSettings, Recipe

_ORIGIN = (
    "timm/mobilenetv4_conv_small.e2400_r224_in1k, distilled from facebook/dinov2-small on"
    " Places365 pictures (for non-commercial research and education)"
)
GREY = Change(
    "grey",
    lambda frame, _: Frame.from_rgb(
        np.asarray(cv2.cvtColor(frame.planes[0], cv2.COLOR_RGB2GRAY), np.uint8)
    ),
)


def training_pictures(scenes: EverydayScenes, settings: ClassifierSettings) -> dict[Path, str]:
    """Only colour pictures. scene15 is grey and has few of the labels, so it is left out."""
    highways = scenes.from_scenes("scene8", settings.highway_step)
    return (
        scenes.from_places("train")
        | scenes.from_scenes("scene8", settings.scene8_step)
        | {path: label for path, label in highways.items() if label == "highway"}
    )


def described(describer: Describer, pictures: dict[Path, str], jobs: int) -> list[Example]:
    sources = [Source(*each) for each in pictures.items()]
    return describer.all(sources, jobs, Skipped(), lambda stage, share: None)


def write_model(
    graphs: Graphs, basis: Features, scenes: EverydayScenes, recipe: Recipe, output: Path, jobs: int
) -> None:
    settings = recipe.classifier
    entry = NetworkEntry("builtin", _ORIGIN, Preprocessing(recipe.size), has_int8=True)
    plain = describer_of([Choice(entry, graphs)], ExportRecipe(copies=0, seed=recipe.seed))
    design = Design(scenes.labels, (plain.observer.width,), balance=settings.balance, basis=basis)

    # Every label gets grey copies, so that grey says nothing of the label.
    pictures = training_pictures(scenes, settings)
    in_colour = described(plain._replace(copies=settings.copies), pictures, jobs)
    in_grey = described(plain._replace(change=GREY), pictures, jobs)
    train = [
        example._replace(copies=np.vstack([example.copies, grey.seen]))
        for example, grey in zip(in_colour, in_grey, strict=True)
    ]
    svm, novelty = Problem(train, design).solve(settings.c), Novelty.of(train, design)

    tune = described(plain, scenes.from_places("tune"), jobs)
    classes = design.classes(tune)
    calibration, _ = calibrate(margins(svm, tune), classes)
    novelty = novelty.tuned(novelty.likeness(tune), classes, settings.rejected, flattering=False)
    classifier = Classifier(svm, calibration, novelty)

    test = described(plain, scenes.from_places("test"), jobs)
    hits = classifier.probabilities(test).argmax(axis=1) == design.classes(test)
    manifest = Manifest(
        labels=design.labels,
        settings=scenes.settings,
        setting_votes=1,
        networks=(entry,),
        normalize=DEFAULT_NORMALIZER,
        blank_is_unknown=True,
        classifier=classifier.summary(design),
        accuracy=Accuracy(float(hits.mean()), len(hits), "Places365, unseen in training"),
        oldest_runtime=OLDEST_RUNTIME,
    )
    with replacing(output) as draft:
        save_checked(draft, manifest, (graphs,), classifier, test)
