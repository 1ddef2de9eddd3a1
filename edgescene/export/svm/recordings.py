"""Which examples are so alike that one must not be scored by a model that has seen the other."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from edgescene.core.arrays import Features, Indices
from edgescene.export.data.extraction import Example
from edgescene.export.svm.world import builtin_world
from edgescene.sources.discovery import has_image_name

_NEAR_DUPLICATE = 0.9  # the cosine between embeddings, about their mean; set by eye
# The median cosine from one numbered picture to the next, among the world's. On the tuning sets
# walks had 0.78 or more, and photographs of one kind of place 0.75 or less.
_CONSECUTIVE = 0.75
_FEWEST_FRAMES = 3
_BLOCK = 2000  # pictures that are compared with each other
_NUMBER = re.compile(r"(\d+)")
_DATE = re.compile(r"(?<!\d)(20\d\d)([-_.]?)(0[1-9]|1[0-2])\2([0-2]\d|3[01])")


def groups_of(examples: Sequence[Example], members: list[Indices]) -> Indices:
    """Return a number for each example, which a recording shares, as do near-duplicates.

    A recording is a video, a folder from `record`, or numbered frames. `members` has each label's
    examples.
    """
    first_of: dict[Path, int] = {}
    pairs = [
        (index, first_of.setdefault(example.source.recording(), index))
        for index, example in enumerate(examples)
    ]
    embeddings = np.array([example.embedding for example in examples])
    pairs += _numbered_frames(examples, builtin_world().project(embeddings))
    embeddings -= embeddings.mean(axis=0)
    normalize(embeddings, copy=False)
    # Two recordings of one fixed view are all near-duplicates, and must not merge for that.
    recordings = _components(pairs, len(examples))
    is_loose = np.bincount(recordings)[recordings] == 1
    for own in members:
        pairs += _near_duplicates(embeddings, own[is_loose[own]])
    return _components(pairs, len(examples))


def in_order_of_time(examples: Sequence[Example], indices: Indices) -> Indices:
    """Sort examples by file and time, with frame9 before frame10."""

    def place(index: int) -> tuple[list[str | int], float]:
        parts = _NUMBER.split(str(examples[index].source.path))
        return [int(it) if at % 2 else it for at, it in enumerate(parts)], examples[index].time

    return np.array(sorted(indices, key=place))


def date_of(path: Path) -> str | None:
    """Return the date that a file's name gives, or else its folder's."""
    found = _DATE.search(path.name) or _DATE.search(path.parent.name)
    return "".join(found.group(1, 3, 4)) if found else None


def _numbered_frames(
    examples: Sequence[Example], directions: Features
) -> Iterator[tuple[int, int]]:
    """Link the pictures of a folder whose names differ by a count or a time of day, if alike."""
    series: dict[object, list[int]] = defaultdict(list)
    for index, (source, *_) in enumerate(examples):
        path, parts = source.path, _NUMBER.split(source.path.stem)
        if len(parts) > 1 and has_image_name(path):
            date = date_of(path)
            name = (parts[0], date) if date else tuple(parts[:-2])
            series[source.label, path.parent, name].append(index)
    for indices in series.values():
        if len(indices) >= _FEWEST_FRAMES:
            order = in_order_of_time(examples, np.array(indices))
            steps = np.einsum("ij,ij->i", directions[order[1:]], directions[order[:-1]])
            if np.median(steps) > _CONSECUTIVE:
                yield from itertools.pairwise(order.tolist())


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


def _components(pairs: list[tuple[int, int]], count: int) -> Indices:
    links = coo_array((np.ones(len(pairs)), np.transpose(pairs)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.intp)
