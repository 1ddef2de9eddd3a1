"""Refusing a model that does no better than guessing, with the likely cause."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import betainc

from edgescene.core.arrays import Indices
from edgescene.errors import InputError
from edgescene.export.data.extraction import Example
from edgescene.export.svm.world import builtin_world

_LUCK = 0.1  # how often guessing may score as well, for a model to count as no better
_SAME_VIEW, _SAME_PICTURE = 0.9, 0.9999  # cosines, among the world's
_FEW = 5  # pictures
_COMPARED = 1000  # of each label


def require_better_than_chance(
    confusion: Indices, labels: Sequence[str], examples: Sequence[Example]
) -> None:
    """Raise `InputError` if guessing would often give as good a confusion matrix."""
    totals, chance = confusion.sum(axis=1), 1 / len(labels)
    recall = float(np.mean(confusion.diagonal()[totals > 0] / totals[totals > 0]))
    # Each label weighs the same, so the smallest ones limit what the mean can show.
    count = np.count_nonzero(totals) ** 2 / np.sum(1 / totals[totals > 0])
    by_luck = betainc(max(recall * count, 1e-9), count - recall * count + 1, chance)
    # A handful of pictures can prove nothing, so most of them right is enough.
    if by_luck > _LUCK and recall < (1 + chance) / 2:
        mixed = confusion + confusion.T
        np.fill_diagonal(mixed, -1)
        first, second = divmod(int(mixed.argmax()), len(labels))
        cause = _likely_cause(labels[first], labels[second], examples)
        raise InputError(
            f"the model is no better than chance ({recall:.0%} right, where guessing gives"
            f" {chance:.0%}), so it was not written; {cause}"
        )


def _likely_cause(first: str, second: str, examples: Sequence[Example]) -> str:
    ours, theirs = (
        [each for each in examples if each.label == label][:_COMPARED] for label in (first, second)
    )
    ones, others = (
        builtin_world().project(np.array([each.embedding for each in own]))
        for own in (ours, theirs)
    )
    cosines = ones @ others.T
    nearest, both = np.median(cosines.max(axis=1)), f"{first!r} and {second!r}"
    if nearest > _SAME_PICTURE:
        one, other = divmod(int(cosines.argmax()), len(others))
        return (
            f"{both} hold the same pictures, such as {ours[one].source.path} and"
            f" {theirs[other].source.path}: keep each under one label"
        )
    if nearest > _SAME_VIEW:
        return (
            f"{both} look the same: check that each picture has the right label, and if they differ"
            " in a small part, give it as --region"
        )
    label, count = Counter(each.label for each in examples).most_common()[-1]
    if count < _FEW:
        return f"{label!r} has only {count} pictures: add more"
    return f"{both} seem to be mixed up: check that each picture has the right label"
