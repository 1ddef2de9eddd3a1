"""A recipe in, a model file out."""

import dataclasses
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from edgescene.atomic import replacing
from edgescene.errors import InputError, SettingsError
from edgescene.export.classifier import train
from edgescene.export.encoding import Encoding
from edgescene.export.examples import Progress
from edgescene.export.graphs import OLDEST_RUNTIME
from edgescene.export.int8_trial import Int8Trial, try_int8
from edgescene.export.material import Skipped, gather
from edgescene.export.networks.choose import own_labels_model
from edgescene.export.recipe import Recipe
from edgescene.export.save import save_checked
from edgescene.export.validation import cross_validate
from edgescene.model.archive import write_archive
from edgescene.model.manifest import Accuracy, Manifest
from edgescene.parallel import cores
from edgescene.sources.toml import nearest

_ENOUGH_TO_SCORE = 1500  # pictures: the standard error is then about a point at most


@dataclass(frozen=True)
class Report:
    manifest: Manifest
    pictures: Counter[str] = dataclasses.field(default_factory=Counter)  # for each label
    recall: dict[str, float] = dataclasses.field(default_factory=dict)  # in cross-validation
    checked: int = 0  # pictures on which the written file matched the fitted model
    skipped: list[InputError] = dataclasses.field(default_factory=list)
    int8: Int8Trial | None = None


def teach(
    recipe: Recipe, threads: int | None = None, progress: Progress = lambda stage, share: None
) -> Report:
    """Write `recipe.output`. Files that cannot be read are logged and skipped.

    `threads` read pictures and fit the SVM; the default is one for each core.
    """
    if recipe.output is None:
        raise SettingsError("nothing says where to write the model; give --output FILE")
    with replacing(recipe.output) as draft, threadpool_limits(threads):
        if recipe.data is not None:
            return _taught(recipe.data, draft, recipe, threads or cores(), progress)
        archive = own_labels_model(recipe, progress)
        write_archive(draft, archive)
        return Report(archive.manifest)


def _taught(data: Path, draft: Path, recipe: Recipe, threads: int, progress: Progress) -> Report:
    skipped = Skipped()
    material = gather(data, recipe, threads, skipped, progress)
    networks, describer, examples, design = material
    for label in recipe.settings.keys() - set(design.labels):
        raise SettingsError(
            f"[settings] names {label!r}, which is no label; {nearest(label, design.labels)}"
        )

    trial = try_int8(material, recipe, threads, progress) if recipe.int8 else None
    versions = [examples, trial.examples] if trial else [examples]
    answers = cross_validate(
        examples, versions, design, recipe, threads, progress, _ENOUGH_TO_SCORE
    )
    classes = design.classes(answers[0].examples)
    hits, *int8_hits = (each.probabilities.argmax(axis=1) == classes for each in answers)
    if trial:
        trial = trial._replace(accuracy=(float(hits.mean()), float(int8_hits[0].mean())))
        networks = trial.networks if trial.is_kept else networks

    progress("Fitting", 0)
    encoding = Encoding.learn(examples, design, recipe.seed)
    examples = encoding.apply(examples, threads)
    classifier = train(examples, encoding.design, recipe)
    descriptors = [*describer.observer.descriptors, *encoding.descriptors]
    pictures = Counter(example.label for example in examples)
    blanks = Counter(example.label for example in examples if example.blank)
    manifest = Manifest(
        labels=design.labels,
        settings=recipe.settings,
        setting_votes=1,
        networks=tuple(each.entry for each in networks),
        normalize=recipe.normalize,
        blank_is_unknown=all(2 * blanks[label] < count for label, count in pictures.items()),
        classifier=classifier.summary(design),
        accuracy=Accuracy(float(hits.mean()), len(hits), answers[0].method),
        oldest_runtime=OLDEST_RUNTIME,
        descriptors=tuple(each.name for each in descriptors),
    )
    graphs = tuple(each.graphs for each in networks)
    checked = save_checked(draft, manifest, graphs, classifier, examples, recipe.mount, descriptors)
    recall = {design.labels[index]: float(hits[classes == index].mean()) for index in set(classes)}
    return Report(manifest, pictures, recall, checked, skipped, trial)
