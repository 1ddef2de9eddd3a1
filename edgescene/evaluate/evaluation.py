"""How well a model file does on labelled pictures, or how well a recipe would."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from edgescene.errors import InputError, SettingsError
from edgescene.evaluate import measures
from edgescene.evaluate.distortions import distortion
from edgescene.export.dataset import read_dataset
from edgescene.export.examples import Describer, Example, Progress
from edgescene.export.folds import FOLDS, Indices
from edgescene.export.material import Skipped, describer_like, gather
from edgescene.export.recipe import Recipe
from edgescene.export.validation import Answers, cross_validate
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import opened_model
from edgescene.model.prediction import UNKNOWN
from edgescene.normalize.mount import NO_MOUNT, Mount
from edgescene.parallel import cores


@dataclass(frozen=True)
class Evaluation:
    subject: str
    labels: tuple[str, ...]
    answers: Answers
    classes: Indices  # the right answers
    describer: Describer  # which can show again what was classified
    skipped: list[InputError]
    # For each picture of a label that the model lacks: is it unknown?
    untaught: Sequence[bool] = ()

    @property
    def accuracy(self) -> float:
        """By the best known label."""
        return float(np.mean(self.answers.probabilities.argmax(axis=1) == self.classes))

    def confusion(self) -> Indices:
        """Rows are the right labels, and columns the answers."""
        counts = np.zeros((len(self.labels),) * 2, np.intp)
        np.add.at(counts, (self.classes, self.answers.probabilities.argmax(axis=1)), 1)
        return counts

    def summary(self) -> dict[str, Any]:
        """As `evaluate --format json` prints it."""
        scored = self.classes, self.answers.probabilities
        labels = measures.by_label(*scored)
        return {
            **measures.overall(*scored),
            "spread": measures.spread(*scored, self.answers.folds),
            "calibration_error": measures.calibration_error(*scored),
            "taught_rejected": float(self.answers.unknown.mean()),
            "untaught_rejected": float(np.mean(self.untaught)) if self.untaught else None,
            "pictures": len(self.classes),
            "untaught_pictures": len(self.untaught),
            "subject": self.subject,
            "method": self.answers.method,
            "distortion": self.describer.change and self.describer.change.name,
            "by_label": {self.labels[at]: dataclasses.asdict(each) for at, each in labels.items()},
            "labels": self.labels,
            "confusion": self.confusion().tolist(),
        }


def evaluate_recipe(
    recipe: Recipe,
    distortions: Sequence[str | None] = (None,),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> list[Evaluation]:
    """By cross-validation, once for each distortion. Only held-out pictures are distorted: the
    training is what `export` would do.
    """
    if recipe.data is None:
        raise SettingsError("there is nothing to evaluate on; give --data FOLDER")
    skipped, limit, threads = Skipped(), threads, threads or cores()
    _, describer, examples, design = gather(recipe.data, recipe, threads, skipped, progress)
    sources = list(dict.fromkeys(example.source for example in examples))
    describers = [describer._replace(copies=0, change=distortion(each)) for each in distortions]
    versions = [
        each.all(sources, threads, skipped, progress) if each.change else examples
        for each in describers
    ]
    if any(len(version) != len(examples) for version in versions):
        raise InputError(f"{recipe.data}: changed while it was being read; evaluate it again")
    subject = f"{recipe.features} with the {design.kernel} kernel, normalize {recipe.normalize}"
    with threadpool_limits(limit):
        said = cross_validate(examples, versions, design, recipe, threads, progress)
    return [
        Evaluation(subject, design.labels, answers, design.classes(answers.examples), each, skipped)
        for each, answers in zip(describers, said, strict=True)
    ]


def evaluate_model(
    path: Path | None,
    data: Path,
    distort: str | None = None,
    normalize: str | None = None,
    mount: Mount = NO_MOUNT,
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
    seed: int = 0,
) -> Evaluation:
    """Pictures whose label the model lacks count as untaught scenes, which should be `unknown`."""
    archive, skipped = read_archive(path or BUILTIN), Skipped()
    model = opened_model(archive, path or BUILTIN, 1, normalize, mount)
    index = {label.casefold(): at for at, label in enumerate(model.labels)}
    index |= {label: at for at, label in enumerate(model.labels)}

    def class_of(label: str) -> int:
        return index.get(label, index.get(label.casefold(), -1))

    sources = read_dataset(data, skipped)
    describer = describer_like(model, archive)._replace(seed=seed, change=distortion(distort))
    if any(class_of(source.label) >= 0 for source in sources):
        examples = describer.all(sources, threads or cores(), skipped, progress)
    else:
        examples = []
    classes = np.array([class_of(example.label) for example in examples], np.intp)
    taught = classes >= 0
    if not taught.any():
        raise InputError(
            f"{data}: has no pictures of the model's labels; name its subfolders as `edgescene"
            " info` shows them, or give --features to cross-validate a new model"
        )
    predictions = [model.judge(each.sight()) for each in examples]
    unknown = np.array([each.label == UNKNOWN for each in predictions])
    kept: list[Example] = [examples[at] for at in np.flatnonzero(taught)]
    answers = Answers(
        kept,
        np.array([each.probabilities for each in predictions], np.float64)[taught],
        unknown[taught],
        np.arange(len(kept)) % FOLDS,
        "the model as it is",
    )
    subject = path.name if path else "the built-in model"
    return Evaluation(
        subject,
        model.labels,
        answers,
        classes[taught],
        describer,
        skipped,
        unknown[~taught].tolist(),
    )
