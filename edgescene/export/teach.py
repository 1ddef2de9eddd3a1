"""Teaching: from a recipe to a model file."""

import dataclasses
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from edgescene.errors import InputError, SettingsError
from edgescene.export.backbones.registry import own_labels_model
from edgescene.export.chance import require_better_than_chance
from edgescene.export.data.encoding import Encoding
from edgescene.export.data.extraction import Example, Progress
from edgescene.export.named.labels import named_labels, named_model
from edgescene.export.named.sorting import is_unsorted, sorted_by_siglip
from edgescene.export.onnx_io.builder import OLDEST_RUNTIME
from edgescene.export.onnx_io.classifier import one_label_graph
from edgescene.export.onnx_io.verify import save_checked
from edgescene.export.quantize.compare import Int8Trial, try_int8
from edgescene.export.recipe import Recipe
from edgescene.export.svm.selection import describe_svm, train, train_novelty
from edgescene.export.svm.validation import blank_is_unknown, cross_validate
from edgescene.export.training_set import Skipped, TrainingSet, load_training_set, thread_count
from edgescene.model.archive import BUILTIN, Archive, read_archive, write_archive
from edgescene.model.manifest import Accuracy, Manifest
from edgescene.overwrite import MODEL, REPORT, Guard
from edgescene.sources.discovery import has_media_name
from edgescene.util.atomic import replacing

_ENOUGH_TO_SCORE = 1500  # pictures: the standard error is then about a point at most
_OTHER_FORMATS = (
    *(".onnx", ".ort", ".tflite", ".pt", ".pth", ".pb", ".h5", ".keras", ".hef", ".rpk", ".rknn"),
    *(".mlmodel", ".safetensors", ".pkl", ".joblib", ".json", ".csv", ".toml", ".html", ".txt"),
)


@dataclass(frozen=True)
class Report:
    """What `teach` wrote, and how well it does."""

    manifest: Manifest
    pictures: Counter[str] = dataclasses.field(default_factory=Counter)  # taught, for each label
    recall: dict[str, float] = dataclasses.field(default_factory=dict)  # on held-out pictures
    checked: int = 0  # pictures on which the written file matched the fitted model
    skipped: list[InputError] = dataclasses.field(default_factory=list)
    int8: Int8Trial | None = None
    contact_sheet: Path | None = None  # of the frames that SigLIP sorted


def teach(
    recipe: Recipe,
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
    overwrite: bool = False,
) -> Report:
    """Train a classifier as the recipe says, and write it to `recipe.output`.

    Files that cannot be read are logged and skipped.

    Args:
        threads: read pictures and fit the SVM. The default is one for each core.
        overwrite: replace a file that is not a model. An older model is replaced in any case.
    """
    if not isinstance(recipe, Recipe):
        raise TypeError(f"give a Recipe, such as Recipe.read(path), not {type(recipe).__name__}")
    if recipe.output is None:
        raise SettingsError("nothing says where to write the model; give --output FILE")
    output, workers = Path(recipe.output), thread_count(threads)
    guard = Guard([BUILTIN, *recipe.inputs], overwrite)
    guard.check(output, MODEL)
    if has_media_name(output) or output.suffix.lower() in _OTHER_FORMATS:
        raise SettingsError(
            f"{output}: export writes only edgescene's own model files, not {output.suffix}; end"
            " the name in .edgescene"
        )
    with replacing(output) as draft, threadpool_limits(threads):
        if recipe.data is None:
            archive = (named_model if recipe.labels else own_labels_model)(recipe, progress)
            write_archive(draft, archive)
            return Report(archive.manifest)
        if not recipe.labels:
            return _teach_from_data(Path(recipe.data), draft, recipe, workers, progress)
        sheet = output.with_name(f"{output.stem}-frames.html") if is_unsorted(recipe) else None
        if sheet:
            guard.check(sheet, REPORT)
        return _teach_with_names(draft, sheet, recipe, workers, progress)


def _teach_with_names(
    draft: Path, sheet: Path | None, recipe: Recipe, threads: int, progress: Progress
) -> Report:
    """With a contact `sheet` to write, the data is unsorted."""
    named, unread = named_labels(recipe), Skipped()  # first, as they may be refused
    sorting = sheet and sorted_by_siglip(recipe, sheet, threads, unread, progress)
    with sorting or nullcontext(recipe) as labelled:
        assert labelled.data
        report = _teach_from_data(Path(labelled.data), draft, labelled, threads, progress)
    archive = named.joined(read_archive(draft), taught=True)
    manifest = archive.manifest
    if sheet and (accuracy := manifest.accuracy):
        method = f"agreement with SigLIP, on frames of which it is sure; {accuracy.method}"
        manifest = dataclasses.replace(
            manifest, accuracy=dataclasses.replace(accuracy, method=method)
        )
    write_archive(draft, dataclasses.replace(archive, manifest=manifest))
    skipped = [*unread, *report.skipped]
    return dataclasses.replace(report, manifest=manifest, skipped=skipped, contact_sheet=sheet)


def _teach_from_data(
    data: Path, draft: Path, recipe: Recipe, threads: int, progress: Progress
) -> Report:
    skipped = Skipped()
    training_set = load_training_set(data, recipe, threads, skipped, progress)
    networks, featurizer, examples, config, survey = training_set
    recipe = survey.recipe
    taught = [example for example in examples if not example.source.held_out]
    pictures = Counter(example.label for example in taught)
    if len(config.labels) == 1:  # beside named ones
        manifest = _manifest(training_set, taught, "by likeness to its pictures")
        graph = one_label_graph(train_novelty(taught, config, recipe))
        write_archive(draft, Archive(manifest, tuple(each.graphs for each in networks), graph))
        return Report(manifest, pictures, skipped=skipped)

    progress("Fitting", 0)
    encoding = Encoding.fit(taught, config, recipe.seed)
    taught = encoding.apply(taught, threads)
    classifier = train(taught, encoding.config, recipe)
    require_better_than_chance(classifier.confusion, config.labels, taught)

    trial = try_int8(training_set, recipe, threads, skipped, progress) if recipe.int8 else None
    versions = [examples, trial.examples] if trial else [examples]
    # Choosing C again in each fold would take five times as long, and hardly move the figure.
    config = dataclasses.replace(
        config, tuned=(classifier.svm[-1].C, classifier.svm[-1].calibration)
    )
    answers = cross_validate(
        examples, versions, config, recipe, threads, progress, _ENOUGH_TO_SCORE
    )
    classes = config.classes(answers[0].examples)
    hits, *int8_hits = (version.match(classes) for version in answers)
    if trial:
        trial = trial._replace(accuracy=(float(hits.mean()), float(int8_hits[0].mean())))
        networks = trial.networks if trial.is_kept else networks

    descriptors = [*featurizer.extractor.descriptors, *encoding.descriptors]
    manifest = _manifest(
        training_set._replace(networks=networks),
        taught,
        describe_svm(classifier.svm),
        Accuracy(float(hits.mean()), len(hits), training_set.method_of(answers[0])),
        tuple(descriptor.name for descriptor in descriptors),
    )
    graphs = tuple(network.graphs for network in networks)
    checked = save_checked(draft, manifest, graphs, classifier, taught, recipe.mount, descriptors)
    recall = {config.labels[index]: float(hits[classes == index].mean()) for index in set(classes)}
    return Report(manifest, pictures, recall, checked, skipped, trial)


def _manifest(
    training_set: TrainingSet,
    taught: list[Example],
    classifier: str,
    accuracy: Accuracy | None = None,
    descriptors: tuple[str, ...] = (),
) -> Manifest:
    networks, _, _, config, survey = training_set
    return Manifest(
        labels=config.labels,
        settings={
            label: side for label, side in survey.recipe.settings.items() if label in config.labels
        },
        setting_votes=1,
        networks=tuple(network.entry for network in networks),
        normalize=survey.recipe.normalize,
        blank_is_unknown=blank_is_unknown(taught),
        classifier=classifier,
        accuracy=accuracy,
        oldest_runtime=OLDEST_RUNTIME,
        descriptors=descriptors,
        mount=survey.mount,
        fixed_view=survey.fixed_view,
    )
