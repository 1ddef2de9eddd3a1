"""The four data sets as they are distributed, and how each is split."""

from pathlib import Path

import numpy as np

from edgescene.core.arrays import Indices
from edgescene.export.data.dataset import Source, read_dataset
from edgescene.export.data.extraction import Example
from edgescene.export.svm.folds import stratified_group_folds
from edgescene.export.training_set import Skipped

_SUN_EACH_SIDE = 50  # pictures of a class


def sources_of(name: str, folder: Path) -> list[Source]:
    """List a data set's labelled pictures."""
    if name != "sun397":
        images = folder / "Images"  # Indoor-67 unpacks to this
        return read_dataset(images if images.is_dir() else folder, Skipped())
    # Its classes lie two or three folders deep, as in /b/bakery/shop.
    sources, random = [], np.random.default_rng(0)
    for label in (folder / "ClassName.txt").read_text().split():
        files = sorted((folder / label.lstrip("/")).glob("sun_*.jpg"))
        chosen = random.permutation(len(files))[: 2 * _SUN_EACH_SIDE]
        sources += [Source(files[at], label) for at in chosen]
    return sources


def split(name: str, examples: list[Example], fold: int) -> tuple[Indices, Indices]:
    """What to train on, and what is held out."""
    if name != "sun397":
        return stratified_group_folds(examples, 0).splits()[fold]
    shuffled = np.random.default_rng(fold).permutation(len(examples))
    by_label = np.array(sorted(shuffled, key=lambda at: examples[at].label))
    return by_label[::2], by_label[1::2]
