"""A recipe's data and networks, brought together: what `export` and `evaluate` both start from."""

import hashlib
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from edgescene import cache
from edgescene.errors import InputError
from edgescene.export.dataset import read_dataset, require_two_labels
from edgescene.export.examples import Describer, Example, Progress
from edgescene.export.networks.choose import Choice, networks_for
from edgescene.export.recipe import Recipe
from edgescene.export.svm import Design
from edgescene.features.descriptors import FIXED, LEARNT
from edgescene.model.archive import Archive, Arrays, Graphs
from edgescene.model.manifest import NetworkEntry
from edgescene.model.model import Model
from edgescene.model.networks import observer_of

log = logging.getLogger(__name__)


class Skipped(list[InputError]):
    """What could not be used. Each is logged as it comes, and only once."""

    def __call__(self, error: InputError) -> None:
        if all(str(error) != str(each) for each in self[-1000:]):
            log.warning("%s", error)
            self.append(error)


class Material(NamedTuple):
    networks: list[Choice]
    describer: Describer
    examples: list[Example]
    design: Design


def gather(data: Path, recipe: Recipe, threads: int, skip: Skipped, progress: Progress) -> Material:
    sources = read_dataset(data, skip)
    require_two_labels(data, len({source.label for source in sources}))
    networks = networks_for(recipe, sources, progress)
    describer = describer_of(networks, recipe)
    examples = describer.all(sources, threads, skip, progress)

    counts = Counter(example.label for example in examples)
    for label in [label for label, count in counts.items() if count < 2]:
        skip(InputError(f"label {label!r} is left out: it needs two pictures; add more"))
        del counts[label]
    require_two_labels(data, len(counts))
    awaited = tuple(name for name in recipe.names if name in LEARNT)
    design = Design(tuple(counts), describer.observer.widths, recipe.chosen_kernel, awaited)
    return Material(
        networks, describer, [each for each in examples if each.label in counts], design
    )


def describer_of(networks: list[Choice], recipe: Recipe, int8: bool = False) -> Describer:
    """In float32 unless told, so that a recipe gives the same model on any workstation."""
    entries, graphs = [each.entry for each in networks], [each.graphs for each in networks]
    fixed: dict[str, Arrays] = {name: {} for name in recipe.names if name in FIXED}
    return Describer(
        observer_of(entries, graphs, recipe.normalize, int8=int8, descriptors=fixed),
        _identity(entries, graphs, recipe.normalize, int8, fixed),
        recipe.mount,
        recipe.chosen_copies,
        recipe.seed,
        keeps_greys=any(name in LEARNT for name in recipe.names),
    )


def describer_like(model: Model, archive: Archive) -> Describer:
    """One that sees what a model, opened from this archive, sees."""
    entries, method = model.manifest.networks, model.method
    identity = _identity(entries, archive.networks, method, model.runs_int8, archive.descriptors)
    return Describer(model.observer, identity, model.mount)


def _identity(
    entries: Sequence[NetworkEntry],
    graphs: Sequence[Graphs],
    method: str,
    int8: bool,
    descriptors: Mapping[str, Arrays],
) -> str:
    contents = [each.chosen(int8) for each in graphs]
    contents += [array.tobytes() for each in descriptors.values() for array in each.values()]
    return cache.key_of(
        [(entry.preprocessing, entry.gives_features) for entry in entries],
        [hashlib.sha256(each).hexdigest() for each in contents],
        [*descriptors],
        method,
    )
