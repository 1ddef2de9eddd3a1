"""How well a model file does on labelled pictures, or how well a recipe would."""

import dataclasses
import difflib
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from edgescene.errors import InputError, SettingsError
from edgescene.evaluate.distortions import Distortion
from edgescene.evaluate.result import Evaluation
from edgescene.export.data.dataset import Source, announce, read_dataset, require_two_labels
from edgescene.export.data.extraction import DatasetFeaturizer, Example, Progress
from edgescene.export.data.label_names import label_key
from edgescene.export.recipe import Recipe
from edgescene.export.svm.folds import FOLDS
from edgescene.export.svm.validation import HELD_OUT, Answers, cross_validate
from edgescene.export.training_set import Skipped, featurizer_like, load_training_set, thread_count
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model, opened_model
from edgescene.model.prediction import UNKNOWN
from edgescene.util import plugins

log = logging.getLogger(__name__)


def evaluate_recipe(
    recipe: Recipe,
    distortions: Sequence[str | None] = (None,),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
    *,
    severity: float = 1,
    noise: float | None = None,
    distort_training: bool = False,
) -> list[Evaluation]:
    """Score what `export` would make, once for each distortion.

    That is by cross-validation, or on the valid and test parts of a split data set.

    Args:
        severity: of each distortion, from 0 to 1.
        noise: the deviation of noise that is added after each, as a share of full scale.
        distort_training: distort the pictures that are taught too, and not only those held out.
    """
    data, wanted = _data_of(recipe), _distortions(distortions, severity, noise)
    skipped, workers = Skipped(), thread_count(threads)
    if recipe.int8:
        log.warning("the recipe's int8 is not used here; export prints the accuracy of both graphs")
    recipe = dataclasses.replace(recipe, output=None)  # nothing is written
    training_set = load_training_set(data, recipe, workers, skipped, progress)
    _, featurizer, examples, config, (recipe, *_) = training_set
    require_two_labels(data, len(config.labels))  # `export` takes one, beside labels by name
    sources = list(dict.fromkeys(example.source for example in examples))
    if not distort_training:
        featurizer, sources = featurizer.for_scoring(), _scored(sources)
    featurizers = [featurizer._replace(transform=each.transform) for each in wanted]

    def version(distorting: DatasetFeaturizer) -> list[Example]:
        if not distorting.transform:
            return examples
        found = distorting.examples(sources, workers, skipped, progress)
        distorted, chosen = {(each.source, each.time): each for each in found}, set(sources)
        if len(found) != sum(each.source in chosen for each in examples):
            raise InputError(f"{data}: changed while it was being read; evaluate it again")
        return [distorted.get((each.source, each.time), each) for each in examples]

    def validate(versions: list[list[Example]], taught: list[Example]) -> list[Answers]:
        with threadpool_limits(threads):
            return cross_validate(
                examples, versions, config, recipe, workers, progress, trained_on=taught
            )

    if distort_training:
        results = [validate([each], each)[0] for each in map(version, featurizers)]
    else:
        results = validate([*map(version, featurizers)], examples)
    subject = f"{recipe.features} with the {config.kernel} kernel, normalize {recipe.normalize}"
    return [
        Evaluation(
            subject, config.labels, answers._replace(method=training_set.method_of(answers)),
            config.classes(answers.examples), used, skipped, distortion,
            trained_on_distorted=distort_training and bool(used.transform),
        )
        for distortion, used, answers in zip(wanted, featurizers, results, strict=True)
    ]  # fmt: skip


def evaluate_model(
    path: Path | str | None,
    recipe: Recipe,
    distortions: Sequence[str | None] = (None,),
    normalize: str | plugins.Function | None = None,
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
    *,
    severity: float = 1,
    noise: float | None = None,
) -> list[Evaluation]:
    """Score a model file, or with None the built-in one, on a recipe's data under each distortion.

    Pictures whose label the model lacks count as untaught scenes, which should be `unknown`.
    """
    data, wanted = _data_of(recipe), _distortions(distortions, severity, noise)
    file, skipped = BUILTIN if path is None else Path(path), Skipped()
    workers = thread_count(threads)
    archive = read_archive(file)
    method = plugins.register(normalize) if callable(normalize) else normalize
    model = opened_model(archive, file, 1, method, recipe.mount)
    sources = _scored(read_dataset(data, skipped, recipe.video_fps, recipe.track))
    announce(sources)
    class_of = _classes_of({source.label for source in sources}, model.labels)
    subject = "the built-in model" if path is None else file.name
    results = []
    for distortion in wanted:
        featurizer = featurizer_like(model, archive, recipe.seed).for_scoring(distortion.transform)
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
            Evaluation(
                subject,
                model.labels,
                answers,
                classes,
                featurizer,
                skipped,
                distortion,
                untaught=untaught,
            )
        )
    return results


def _data_of(recipe: Recipe) -> Path:
    if not isinstance(recipe, Recipe):
        raise TypeError(f"give a Recipe, such as Recipe.read(path), not {type(recipe).__name__}")
    if recipe.data is None:
        raise SettingsError("there is nothing to evaluate on; give --data FOLDER")
    return Path(recipe.data)


def _distortions(
    kinds: Sequence[str | None], severity: float, noise: float | None
) -> list[Distortion]:
    if isinstance(kinds, str):
        raise TypeError(f"give a list of distortions, such as [{kinds!r}]")
    return [Distortion(kind, severity, noise) for kind in kinds]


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
