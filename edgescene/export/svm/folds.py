"""Folds for cross-validation. A recording stays in one fold, and so do copies of one picture."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from edgescene.core.arrays import Features, Indices
from edgescene.export.data.extraction import Example

FOLDS = 5
_SAME_PICTURE = 0.9  # cosine between features, about their mean
_BLOCK = 2000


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
    """`examples` of one recording are in the order of time."""
    labels, classes = np.unique([example.label for example in examples], return_inverse=True)
    members = [np.flatnonzero(classes == index) for index in range(len(labels))]
    groups = _groups(examples, members)
    split_by_time = []
    for label, own in zip(labels, members, strict=True):
        if len(np.unique(groups[own])) == 1:
            split_by_time.append(str(label))
            groups[own] = groups.max() + 1 + np.arange(len(own)) * FOLDS // len(own)

    # Each group, the largest first, goes where its labels have the fewest examples so far.
    groups = np.unique(groups, return_inverse=True)[1]
    in_group = np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
    order = np.random.default_rng(seed).permutation(len(in_group))
    dealt, folds = np.zeros((FOLDS, len(labels))), np.empty(len(examples), np.intp)
    for group in sorted((in_group[index] for index in order), key=len, reverse=True):
        fold = np.lexsort((dealt.sum(axis=1), dealt[:, np.unique(classes[group])].sum(axis=1)))[0]
        folds[group] = fold
        np.add.at(dealt[fold], classes[group], 1)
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
        pairs += _near_copies(features, own)
    links = coo_array((np.ones(len(pairs)), np.transpose(pairs)), shape=(len(examples),) * 2)
    return np.asarray(connected_components(links, directed=False)[1], np.intp)


def _near_copies(features: Features, own: Indices) -> Iterator[tuple[int, int]]:
    """A large label is compared in blocks, so that time stays linear: in order of name, where
    bursts lie together, and in order of one feature, where copies do.
    """
    orders = [own] if len(own) <= _BLOCK else [own, own[features[own].sum(axis=1).argsort()]]
    for order in orders:
        for start in range(0, len(order), _BLOCK):
            block = order[start : start + _BLOCK]
            alike = features[block] @ features[block].T > _SAME_PICTURE
            np.fill_diagonal(alike, True)
            families = connected_components(alike, directed=False)[1]
            first = np.unique(families, return_index=True)[1]
            yield from zip(block.tolist(), block[first[families]].tolist(), strict=True)
