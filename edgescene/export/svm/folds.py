"""Folds for cross-validation. A recording stays in one fold, and so do near-duplicate pictures."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import normalize

from edgescene.core.arrays import Features, Indices
from edgescene.export.data.extraction import Example

FOLDS = 5
_NEAR_DUPLICATE = 0.9  # the cosine between embeddings, about their mean; set by eye
_BLOCK = 2000  # pictures that are compared with each other
_BUNDLES = 5 * FOLDS  # of a label's single pictures, as scikit-learn places groups slowly


class Split(NamedTuple):
    """Indices of the examples to train on, and of those to score."""

    train: Indices
    held_out: Indices


class Folds(NamedTuple):
    """Each example's fold, and the labels that had only one group, which was split by time."""

    of_example: Indices
    split_by_time: list[str]

    def splits(self, enough: int | None = None) -> list[Split]:
        """Return a split for each fold, or the first that together hold out `enough` examples."""
        folds, sizes = np.unique(self.of_example, return_counts=True)
        needed = folds[sizes.cumsum() - sizes < (enough or sizes.sum())] if len(folds) > 1 else []
        masks = [self.of_example == fold for fold in needed]
        return [Split(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


def stratified_group_folds(examples: Sequence[Example], seed: int) -> Folds:
    """Spread each label evenly over the folds. A recording's examples must be in order of time."""
    labels, classes = np.unique([example.label for example in examples], return_inverse=True)
    members = [np.flatnonzero(classes == index) for index in range(len(labels))]
    groups, random = _groups(examples, members), np.random.default_rng(seed)
    is_alone, split_by_time = np.bincount(groups)[groups] == 1, []
    for label, own in zip(labels, members, strict=True):
        if len(np.unique(groups[own])) == 1:
            split_by_time.append(str(label))
            groups[own] = groups.max() + 1 + np.arange(len(own)) * FOLDS // len(own)
        else:
            alone = own[is_alone[own]]
            groups[alone] = groups.max() + 1 + random.permutation(len(alone)) % _BUNDLES

    folds = np.zeros(len(examples), np.intp)
    if (count := min(FOLDS, len(np.unique(groups)))) > 1:
        shuffled = random.permutation(groups.max() + 1)[groups]
        # Each is given several times, or a label with fewer pictures than folds would be refused.
        y, shuffled = classes.repeat(FOLDS), shuffled.repeat(FOLDS)
        for fold, (_, held_out) in enumerate(StratifiedGroupKFold(count).split(y, y, shuffled)):
            folds[held_out // FOLDS] = fold
    return Folds(folds, split_by_time)


def _groups(examples: Sequence[Example], members: list[Indices]) -> Indices:
    first_of: dict[Path, int] = {}
    pairs = [
        (index, first_of.setdefault(example.source.recording(), index))
        for index, example in enumerate(examples)
    ]
    features = np.array([example.embedding for example in examples])
    features -= features.mean(axis=0)
    normalize(features, copy=False)
    for own in members:
        pairs += _near_duplicates(features, own)
    links = coo_array((np.ones(len(pairs)), np.transpose(pairs)), shape=(len(examples),) * 2)
    return np.asarray(connected_components(links, directed=False)[1], np.intp)


def _near_duplicates(features: Features, own: Indices) -> Iterator[tuple[int, int]]:
    """Yield pairs that link near-duplicates.

    A large label is compared in blocks, so that time stays linear: in order of name, where bursts
    lie together, and in order of one feature, where copies do.
    """
    orders = [own] if len(own) <= _BLOCK else [own, own[features[own].sum(axis=1).argsort()]]
    for order in orders:
        for start in range(0, len(order), _BLOCK):
            block = order[start : start + _BLOCK]
            alike = features[block] @ features[block].T > _NEAR_DUPLICATE
            np.fill_diagonal(alike, True)
            components = connected_components(alike, directed=False)[1]
            first = np.unique(components, return_index=True)[1]
            yield from zip(block.tolist(), block[first[components]].tolist(), strict=True)
