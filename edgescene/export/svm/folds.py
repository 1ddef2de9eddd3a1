"""Folds for cross-validation. A recording stays in one fold, and so do near-duplicate pictures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from edgescene.core.arrays import Features, Indices
from edgescene.export.data.extraction import Example
from edgescene.export.svm.recordings import date_of, groups_of, in_order_of_time

FOLDS = 5
# The largest share of a label that is held out in one piece. A larger group is cut into blocks.
FOR_SCORING = 0.75  # what is left must be enough to teach the label
FOR_TUNING = 0.25  # settings must suit the model that will have seen every occasion


class Split(NamedTuple):
    """Indices of the examples to train on, and of those to score."""

    train: Indices
    held_out: Indices


class Folds(NamedTuple):
    """Each example's fold, and the labels that have little or nothing from a second occasion."""

    of_example: Indices
    of_one_occasion: list[str]

    def splits(self, enough: int | None = None) -> list[Split]:
        """Return a split for each fold, or the first that together hold out `enough` examples."""
        folds, sizes = np.unique(self.of_example, return_counts=True)
        if len(folds) < 2:
            return []
        needed = folds[sizes.cumsum() - sizes < (enough or sizes.sum())]
        masks = [self.of_example == fold for fold in needed]
        return [Split(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


def stratified_group_folds(
    examples: Sequence[Example], seed: int, largest_share: float = FOR_SCORING
) -> Folds:
    """Spread each label evenly over the folds."""
    labels, classes = np.unique([example.label for example in examples], return_inverse=True)
    members = [np.flatnonzero(classes == index) for index in range(len(labels))]
    groups, random = groups_of(examples, members), np.random.default_rng(seed)
    dealer, of_one_occasion = _Dealer(np.array([each.embedding for each in examples]), groups), []
    for label, own in zip(labels, members, strict=True):
        by_group = own[np.argsort(groups[own], kind="stable")]
        parts = np.split(by_group, np.flatnonzero(np.diff(groups[by_group])) + 1)
        parts = sorted((parts[at] for at in random.permutation(len(parts))), key=len, reverse=True)
        most = max(largest_share * len(own), 1)
        for part in parts:
            if len(part) > most:
                dealer.cut(in_order_of_time(examples, part))
        dealer.deal([part for part in parts if len(part) <= most], own)

        dates = {date_of(examples[index].source.path) for index in own.tolist()}
        if len(parts[0]) > most or (len(dates) == 1 and dates != {None}):
            of_one_occasion.append(str(label))
    return Folds(dealer.folds, of_one_occasion)


class _Dealer:
    """Gives out the folds, label by label.

    Recordings in the same light go into the same fold. Otherwise a fold could teach `open` by day
    and `closed` by night, and so get both wrong.
    """

    def __init__(self, embeddings: Features, groups: Indices) -> None:
        self.folds = np.full(len(groups), -1)
        self._embeddings, self._groups = embeddings, groups
        self._fold_of_group: dict[int, int] = {}  # for videos that show several labels
        # How each fold's recordings differ from their labels' means, and how many folds have any.
        self._light, self._used = np.zeros((FOLDS, embeddings.shape[1])), 0

    def cut(self, recording: Indices) -> None:
        """Put the consecutive blocks of a recording into one fold each."""
        self.folds[recording] = np.arange(len(recording)) * FOLDS // max(len(recording), FOLDS)

    def deal(self, parts: list[Indices], own: Indices) -> None:
        """Place whole groups, largest first, of the label whose examples are `own`."""
        for part in parts:
            self.folds[part] = self._fold_of_group.get(self._groups[part[0]], -1)
        self._align([part for part in parts[:FOLDS] if len(part) > 1], own)
        sizes = np.bincount(self.folds[own] + 1, minlength=FOLDS + 1)[1:]
        for part in parts:
            if self.folds[part[0]] < 0:
                self.folds[part] = fold = sizes.argmin()
                sizes[fold] += len(part)
            self._fold_of_group[self._groups[part[0]]] = self.folds[part[0]]

    def _align(self, recordings: list[Indices], own: Indices) -> None:
        if not recordings or (self.folds[np.concatenate(recordings)] >= 0).any():
            return
        means = np.array([self._embeddings[each].mean(axis=0) for each in recordings])
        light, self._used = means - self._embeddings[own].mean(axis=0), max(self._used, len(means))
        _, folds = linear_sum_assignment(light @ self._light[: self._used].T, maximize=True)
        self._light[folds] += light
        for recording, fold in zip(recordings, folds, strict=True):
            self.folds[recording] = fold
