"""A recipe's `labels`: a model of them alone, or added to one that was taught from pictures."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgescene.errors import SettingsError
from edgescene.export.backbones.registry import SIGLIP, networks_for
from edgescene.export.data.extraction import Progress
from edgescene.export.named.graphs import cascade, odds_graph, restricted
from edgescene.export.named.read_out import PRIOR_OF_A_PLACE, Directions, builtin_read_out
from edgescene.export.named.sentences import embedded, sentence_for
from edgescene.export.named.zero_shot import WIDTH, zero_shot_graph
from edgescene.export.recipe import Recipe
from edgescene.export.svm.world import builtin_world
from edgescene.model.archive import BUILTIN, Archive, read_archive
from edgescene.model.label_choice import distinct, least_share_of
from edgescene.model.prediction import Setting
from edgescene.model.vocabulary import BUILTIN_LABELS, PLACES, ZERO_SHOT, Names, name_key
from edgescene.util.suggest import nearest

# The odds with which a name comes before the built-in labels. On tuning photographs it then gets
# two thirds of its own, and takes 2% of the others.
_ODDS_BEFORE_BUILTIN = 0.05


class Part(NamedTuple):
    """A classifier for some of a model's labels."""

    labels: Sequence[str]
    graph: bytes
    description: str


class NamedLabels(NamedTuple):
    """The classifiers for a recipe's `labels`, in the order in which they are asked."""

    parts: list[Part]
    settings: dict[str, Setting]
    labels: tuple[str, ...]
    width: int  # of the features that they take

    def joined(self, archive: Archive, taught: bool) -> Archive:
        """Return a model with these labels, which follow its own if those were `taught`."""
        manifest = archive.manifest
        own = [Part(manifest.labels, archive.svm, manifest.classifier)] if taught else []
        parts = [*own, *self.parts]
        labels = distinct([*(manifest.labels if taught else ()), *self.labels])
        places = {name_key(label): at for at, label in enumerate(labels)}
        graphs = [(part.graph, [places[name_key(each)] for each in part.labels]) for part in parts]
        sides = self.settings | (manifest.settings if taught else {})
        by_key = {name_key(label): side for label, side in sides.items()}
        manifest = dataclasses.replace(
            manifest,
            labels=labels,
            settings={each: by_key[name_key(each)] for each in labels if name_key(each) in by_key},
            classifier="; then ".join(part.description for part in parts),
            accuracy=manifest.accuracy if taught else None,
        )
        svm = cascade(graphs, len(labels), self.width)
        return dataclasses.replace(archive, manifest=manifest, svm=svm, vocabulary=None)


def named_labels(recipe: Recipe) -> NamedLabels:
    """Make the classifiers. The built-in names need no download, unless they are for SigLIP."""
    if recipe.names not in (["builtin"], [SIGLIP]):
        raise SettingsError(
            f"labels by name need the features builtin or {SIGLIP}, not {recipe.features}"
        )
    builtin = read_archive(BUILTIN)
    assert builtin.vocabulary and recipe.labels
    names, own = builtin.vocabulary.names, builtin.manifest.labels
    labels = distinct(names.expanded(recipe.labels))
    columns = {name_key(label): at for at, label in enumerate(own)}
    trained = [label for label in labels if name_key(label) in columns]
    if len(trained) < len(labels) and BUILTIN_LABELS not in map(name_key, recipe.labels):
        trained = []
    known = {name: side for name, side in names.settings.items() if side}
    settings, width = known | builtin.manifest.settings | recipe.settings, len(builtin_world().mean)
    if recipe.names == [SIGLIP]:
        graph = zero_shot_graph(labels, trained, names, recipe.unknown)
        part = Part(labels, graph, ZERO_SHOT)
        return NamedLabels([part], settings, labels, WIDTH + width)

    parts, least = [], names.least_odds(labels) if recipe.unknown else 0.0
    if phrases := [label for label in labels if label not in trained]:
        graph = _by_name(phrases, names, _ODDS_BEFORE_BUILTIN if trained else least)
        parts.append(Part(phrases, graph, "by name"))
    if trained:
        chosen = [columns[name_key(label)] for label in trained]
        graph = restricted(builtin.svm, chosen, least_share_of(len(own)))
        parts.append(Part(trained, graph, "the built-in model's SVM"))
    return NamedLabels(parts, settings, labels, width)


def named_model(recipe: Recipe, progress: Progress) -> Archive:
    """Return a model of the recipe's `labels`, which needs no pictures."""
    if unused := recipe.changed("kernel", "c", "copies", "seed", "int8", "video_fps", "track"):
        raise SettingsError(f"{unused[0]} has no effect on names; leave it out, or give --data")
    progress("Preparing the names", 0)
    named, builtin = named_labels(recipe), read_archive(BUILTIN)
    for label in recipe.settings.keys() - {*named.labels}:
        raise SettingsError(
            f"[settings] names {label!r}, which is no label; {nearest(label, named.labels)}"
        )
    mount = recipe.mount.kept() if recipe.mount.region else None
    entries, graphs = zip(*networks_for(recipe, [], progress), strict=True)
    manifest = dataclasses.replace(
        builtin.manifest, networks=entries, normalize=recipe.normalize, mount=mount
    )
    return named.joined(Archive(manifest, graphs, b""), taught=False)


def _by_name(labels: list[str], names: Names, least_odds: float) -> bytes:
    read_out = builtin_read_out()
    rows, directions = (
        {name_key(each): at for at, each in enumerate(names.settings)},
        read_out.shipped,
    )
    if new := [label for label in labels if name_key(label) not in rows]:
        sentences = embedded([*map(sentence_for, new)])
        added = read_out.directions(sentences, PRIOR_OF_A_PLACE)
        rows |= {name_key(label): at for at, label in enumerate(new, len(directions.weights))}
        directions = Directions(*map(np.concatenate, zip(directions, added, strict=True)))
    chosen = directions.take([*range(PLACES), *(rows[name_key(label)] for label in labels)])
    graph = odds_graph(read_out, chosen, len(builtin_world().mean))
    return restricted(graph, range(PLACES, PLACES + len(labels)), least_odds)
