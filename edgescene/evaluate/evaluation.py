"""How well a model file does on labelled pictures, or how well a recipe would."""

import dataclasses
import difflib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix
from threadpoolctl import threadpool_limits

from edgescene.core.arrays import Indices
from edgescene.errors import InputError, SettingsError
from edgescene.evaluate import metrics
from edgescene.evaluate.distortions import distortion
from edgescene.evaluate.mistakes import Confusion, confusions_of
from edgescene.export.data.dataset import Source, announce, read_dataset, require_two_labels
from edgescene.export.data.extraction import DatasetFeaturizer, Example, Progress, Transform
from edgescene.export.data.label_names import label_key
from edgescene.export.recipe import Recipe
from edgescene.export.svm.folds import FOLDS
from edgescene.export.svm.validation import HELD_OUT, Answers, cross_validate
from edgescene.export.training_set import Skipped, featurizer_like, load_training_set, thread_count
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model, opened_model
from edgescene.model.prediction import UNKNOWN

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    """What was answered for labelled pictures, and the metrics of that."""

    subject: str
    labels: tuple[str, ...]
    answers: Answers
    classes: Indices  # the right answers
    featurizer: DatasetFeaturizer  # which can show again what was classified
    skipped: list[InputError]
    # For each label that the model lacks, and each of its pictures: is it unknown?
    untaught: Mapping[str, Sequence[bool]] = dataclasses.field(default_factory=dict)

    @property
    def accuracy(self) -> float:
        """The share of pictures whose most probable known label is right."""
        return float(np.mean(self.answers.probabilities.argmax(axis=1) == self.classes))

    @property
    def is_right(self) -> NDArray[np.bool_]:
        """Whether `classify` would give each picture its label, and not another or `unknown`."""
        return self.answers.match(self.classes)

    @property
    def reported_accuracy(self) -> float:
        """The share of pictures for which `classify` would give the right label."""
        return float(self.is_right.mean())

    def confusions(self) -> list[Confusion]:
        """Return the mistakes by label and answer, with the commonest pair first."""
        return confusions_of(self.answers, self.classes, self.labels)

    def summary(self) -> dict[str, Any]:
        """Return all metrics, as `evaluate --format json` prints them."""
        scored = self.classes, self.answers.probabilities
        labels, predicted = metrics.by_label(*scored), self.answers.probabilities.argmax(axis=1)
        confusion = confusion_matrix(self.classes, predicted, labels=range(len(self.labels)))
        untaught = [is_unknown for answers in self.untaught.values() for is_unknown in answers]
        is_right, folds, confusions = self.is_right, self.answers.folds, self.confusions()
        for at, row in labels.items():
            row["reported_accuracy"] = float(is_right[self.classes == at].mean())
            row["rejected"] = float(self.answers.unknown[self.classes == at].mean())
        reported_std = metrics.std([is_right[folds == at].mean() for at in np.unique(folds)])
        return {
            "reported_accuracy": self.reported_accuracy,
            **metrics.overall(*scored),
            "spread": {"reported_accuracy": reported_std, **metrics.std_over_folds(*scored, folds)},
            "calibration_error": metrics.calibration_error(*scored),
            "taught_rejected": float(self.answers.unknown.mean()),
            "untaught_rejected": float(np.mean(untaught)) if untaught else None,
            "pictures": len(self.classes),
            "untaught_pictures": len(untaught),
            "untaught_labels": {label: len(answers) for label, answers in self.untaught.items()},
            "subject": self.subject,
            "method": self.answers.method,
            "distortion": self.featurizer.transform and self.featurizer.transform.name,
            "by_label": {self.labels[at]: row for at, row in labels.items()},
            "labels": self.labels,
            "confusion": confusion.tolist(),
            "confused_pairs": [pair.record() for pair in confusions],
            "mistakes": [mistake.record() for pair in confusions for mistake in pair.mistakes],
            "skipped": [*map(str, self.skipped)],
        }


def evaluate_recipe(
    recipe: Recipe,
    distortions: Sequence[str | None] = (None,),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> list[Evaluation]:
    """Score what `export` would make, once for each distortion.

    That is by cross-validation, or on the valid and test parts of a split data set. Only held-out
    pictures are distorted.
    """
    data, transforms = _data_of(recipe), _transforms(distortions)
    skipped, workers = Skipped(), thread_count(threads)
    if recipe.int8:
        log.warning("the recipe's int8 is not used here; export prints the accuracy of both graphs")
    training_set = load_training_set(data, recipe, workers, skipped, progress)
    _, featurizer, examples, config, (recipe, *_) = training_set
    require_two_labels(data, len(config.labels))  # `export` takes one, beside labels by name
    scored = _scored(list(dict.fromkeys(example.source for example in examples)))
    featurizers, versions = [featurizer.for_scoring(transform) for transform in transforms], []
    is_scored = set(scored)
    indices = [at for at, example in enumerate(examples) if example.source in is_scored]
    for distorting in featurizers:
        versions.append(version := examples.copy())
        if distorting.transform:
            distorted = distorting.examples(scored, workers, skipped, progress)
            if len(distorted) != len(indices):
                raise InputError(f"{data}: changed while it was being read; evaluate it again")
            for at, example in zip(indices, distorted, strict=True):
                version[at] = example
    subject = f"{recipe.features} with the {config.kernel} kernel, normalize {recipe.normalize}"
    with threadpool_limits(threads):
        results = cross_validate(examples, versions, config, recipe, workers, progress)
    results = [answers._replace(method=training_set.method_of(answers)) for answers in results]
    return [
        Evaluation(subject, config.labels, answers, config.classes(answers.examples), used, skipped)
        for used, answers in zip(featurizers, results, strict=True)
    ]


def evaluate_model(
    path: Path | str | None,
    recipe: Recipe,
    distortions: Sequence[str | None] = (None,),
    normalize: str | None = None,
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> list[Evaluation]:
    """Score a model file, or with None the built-in one, on a recipe's data under each distortion.

    Pictures whose label the model lacks count as untaught scenes, which should be `unknown`.
    """
    data, transforms, workers = _data_of(recipe), _transforms(distortions), thread_count(threads)
    file, skipped = BUILTIN if path is None else Path(path), Skipped()
    archive = read_archive(file)
    model = opened_model(archive, file, 1, normalize, recipe.mount)
    sources = _scored(read_dataset(data, skipped, recipe.video_fps, recipe.track))
    announce(sources)
    class_of = _classes_of({source.label for source in sources}, model.labels)
    subject = "the built-in model" if path is None else file.name
    results = []
    for transform in transforms:
        featurizer = featurizer_like(model, archive, recipe.seed).for_scoring(transform)
        examples = featurizer.examples(sources, workers, skipped, progress) if class_of else []
        taught = [example for example in examples if example.label in class_of]
        if not taught:
            raise InputError(
                f"{data}: has no pictures of the model's labels; name its subfolders as `edgescene"
                " info` shows them, or give --features to cross-validate a new model"
            )
        untaught: dict[str, list[bool]] = {}
        for example in examples:
            if example.label not in class_of:
                is_unknown = model.classify_features(example.extracted).label == UNKNOWN
                untaught.setdefault(example.label, []).append(is_unknown)
        classes = np.array([class_of[example.label] for example in taught], np.intp)
        answers = _answers(model, taught)
        results.append(
            Evaluation(subject, model.labels, answers, classes, featurizer, skipped, untaught)
        )
    return results


def _data_of(recipe: Recipe) -> Path:
    if not isinstance(recipe, Recipe):
        raise TypeError(f"give a Recipe, such as Recipe.read(path), not {type(recipe).__name__}")
    if recipe.data is None:
        raise SettingsError("there is nothing to evaluate on; give --data FOLDER")
    return Path(recipe.data)


def _transforms(distortions: Sequence[str | None]) -> list[Transform | None]:
    if isinstance(distortions, str):
        raise TypeError(f"give a list of distortions, such as [{distortions!r}]")
    return [distortion(name) for name in distortions]


def _scored(sources: list[Source]) -> list[Source]:
    """The valid and test parts, if the data has any."""
    return [source for source in sources if source.held_out] or sources


def _classes_of(found: set[str], labels: Sequence[str]) -> dict[str, int]:
    """The model's number for each label that it has, whatever its case and spacing."""
    by_key = {label_key(label): at for at, label in enumerate(labels)}
    classes = {name: by_key[label_key(name)] for name in found if label_key(name) in by_key}
    classes |= {label: at for at, label in enumerate(labels) if label in found}
    for label in sorted(found - classes.keys()) if classes else []:
        close = difflib.get_close_matches(label_key(label), by_key, 1, 0.75)
        log.warning(
            "the model has no label %r, so its pictures count as untaught scenes and not towards"
            " the accuracy%s",
            label,
            f"; did you mean {labels[by_key[close[0]]]!r}?" if close else "",
        )
    return classes


def _answers(model: Model, examples: list[Example]) -> Answers:
    predictions = [model.classify_features(example.extracted) for example in examples]
    return Answers(
        examples,
        np.array([prediction.probabilities for prediction in predictions], np.float64),
        np.array([prediction.label == UNKNOWN for prediction in predictions]),
        np.arange(len(examples)) % FOLDS,
        "the model as it is" + (f", on {HELD_OUT}" if examples[0].source.held_out else ""),
    )
