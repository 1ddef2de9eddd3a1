"""A recipe's data and networks, brought together: what `export` and `evaluate` both start from."""

import hashlib
import logging
import operator
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from edgescene.core.arrays import Arrays
from edgescene.errors import InputError, SettingsError
from edgescene.export.backbones.registry import Backbone, networks_for
from edgescene.export.data.dataset import Source, announce, read_dataset, require_two_labels
from edgescene.export.data.extraction import DatasetFeaturizer, Example, Progress
from edgescene.export.fixed_view.survey import Survey, survey
from edgescene.export.recipe import Recipe
from edgescene.export.svm.trainer import SvmConfig
from edgescene.export.svm.validation import Answers
from edgescene.features.descriptors import LEARNT, Descriptor
from edgescene.model.archive import Archive, Graphs
from edgescene.model.manifest import NetworkEntry, is_reserved
from edgescene.model.model import Model
from edgescene.model.networks import extractor_of, plugin_fingerprints
from edgescene.model.prediction import UNKNOWN
from edgescene.util.parallel import cores
from edgescene.util.plugins import is_function
from edgescene.util.suggest import nearest

log = logging.getLogger(__name__)


class Skipped(list[InputError]):
    """What could not be used. Each is logged as it comes, and only once."""

    def __call__(self, error: InputError) -> None:
        """Log and keep an error, unless it repeats a recent one."""
        if all(str(error) != str(earlier) for earlier in self[-1000:]):
            log.warning("%s", error)
            self.append(error)


class TrainingSet(NamedTuple):
    """The examples, with any that are only for scoring, and what made them."""

    networks: list[Backbone]
    featurizer: DatasetFeaturizer
    examples: list[Example]
    config: SvmConfig
    survey: Survey

    def method_of(self, answers: Answers) -> str:
        """Say how these answers were obtained, with all that makes them look too good."""
        method = answers.method
        if self.survey.found and not answers.examples[0].source.held_out:
            method += "; the region was chosen on the same pictures"
        if self.survey.recipe.labels:
            method += "; of the taught labels alone"
        return method


def thread_count(threads: int | None) -> int:
    """Return the number of threads that was asked for, or else one for each core."""
    if threads is not None and operator.index(threads) < 1:
        raise ValueError(f"threads must be 1 or more, not {threads}")
    return threads or cores()


def load_training_set(
    data: Path, recipe: Recipe, threads: int, skip: Skipped, progress: Progress
) -> TrainingSet:
    """Read the data and describe it. All that can be refused early is refused first."""
    for name in filter(is_function, [recipe.normalize, *recipe.names] if recipe.output else []):
        raise SettingsError(
            f"a model file cannot hold the function {name}; install it as a plug-in, and give that"
            " plug-in's name"
        )
    sources = read_dataset(data, skip, recipe.video_fps, recipe.track)
    announce(sources)
    _check(data, sources, recipe)
    sources = _without_untaught(sources, skip)
    networks = networks_for(recipe, sources, progress)
    surveyed = survey(sources, recipe)
    featurizer = featurizer_of(networks, surveyed.recipe)._replace(fixed_view=surveyed.fixed_view)
    examples = featurizer.examples(sources, threads, skip, progress)

    counts = Counter(example.label for example in examples if not example.source.held_out)
    for label in [label for label, count in counts.items() if count < 2]:
        skip(InputError(f"label {label!r} is left out: it needs two pictures; add more"))
        del counts[label]
    _require_labels(data, len(counts), recipe)
    unfitted_descriptors = tuple(name for name in recipe.names if name in LEARNT)
    config = SvmConfig(
        tuple(counts),
        featurizer.extractor.widths,
        recipe.chosen_kernel,
        unfitted_descriptors,
        surveyed.fixed_view,
    )
    examples = [example for example in examples if example.label in counts]
    return TrainingSet(networks, featurizer, examples, config, surveyed)


def _check(data: Path, sources: list[Source], recipe: Recipe) -> None:
    labels = {source.label: source.path for source in sources if not source.held_out}
    if sources and not labels:
        raise InputError(
            f"{data}: has a valid or test part, but no train part with labels; add one, or give"
            " --data the folder that holds the labels' folders"
        )
    _require_labels(data, len(labels), recipe)
    for label, path in labels.items():
        if is_reserved(label):
            raise InputError(
                f"{path}: the label {UNKNOWN!r} is reserved; rename it, say to 'other'"
            )
    for label in recipe.settings.keys() - {*labels, *(recipe.labels or ())}:
        raise SettingsError(
            f"[settings] names {label!r}, which is no label; {nearest(label, labels)}"
        )


def _require_labels(data: Path, count: int, recipe: Recipe) -> None:
    if not (count and recipe.labels):  # beside named labels, one is enough
        require_two_labels(data, count)


def _without_untaught(sources: list[Source], skip: Skipped) -> list[Source]:
    taught = {source.label for source in sources if not source.held_out}
    for label in sorted({source.label for source in sources} - taught):
        skip(InputError(f"label {label!r} is left out: the train part lacks it; add or rename it"))
    return [source for source in sources if source.label in taught]


def featurizer_of(
    networks: list[Backbone], recipe: Recipe, int8: bool = False
) -> DatasetFeaturizer:
    """Return a recipe's featurizer, by default in float32, which any workstation runs alike."""
    entries, graphs = zip(*networks, strict=True)
    fixed: dict[str, Arrays] = {name: {} for name in recipe.descriptors if name not in LEARNT}
    extractor = extractor_of(entries, graphs, recipe.normalize, int8=int8, descriptors=fixed)
    return DatasetFeaturizer(
        extractor,
        _identity(entries, graphs, recipe.normalize, int8, extractor.descriptors),
        recipe.mount,
        recipe.chosen_copies,
        recipe.seed,
        keeps_greys=any(name in LEARNT for name in recipe.names),
    )


def featurizer_like(model: Model, archive: Archive, seed: int) -> DatasetFeaturizer:
    """Return a featurizer that sees what a model, opened from this archive, sees."""
    entries, method = model.manifest.networks, model.method
    identity = _identity(
        entries, archive.networks, method, model.runs_int8, model.observer.descriptors
    )
    return DatasetFeaturizer(model.observer, identity, model.mount, seed=seed)


def _identity(
    entries: Sequence[NetworkEntry],
    graphs: Sequence[Graphs],
    method: str,
    int8: bool,
    descriptors: Sequence[Descriptor],
) -> object:
    contents = [both.chosen(int8) for both in graphs]
    contents += [array.tobytes() for each in descriptors for array in each.arrays.values()]
    digests = [hashlib.sha256(content).digest() for content in contents]
    inputs = [(entry.preprocessing, entry.gives_features) for entry in entries]
    names = [descriptor.name for descriptor in descriptors]
    return inputs, digests, names, method, plugin_fingerprints(method, names)
