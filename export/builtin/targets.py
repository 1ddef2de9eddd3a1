"""What the teachers see in each training picture, computed once and kept on disk."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from joblib import Parallel, delayed

from edgescene.util.atomic import replacing
from export.builtin.corpus import Item
from export.builtin.teachers import Teachers

SHARD = 250
_BATCH = 10
# Of 196, in each of twelve layers. That takes 40% off the time, and keeps a cosine of 0.92 with
# the exact embedding once both are centred. The student comes nowhere near that.
_MERGED_TOKENS = 12


class Targets(NamedTuple):
    pixels: torch.Tensor  # (count, 224, 224, 3) uint8
    siglip: torch.Tensor  # (count, 768)
    tokens: torch.Tensor  # (count, 384), DINOv2's class token
    patches: torch.Tensor  # (count, 384, 6, 6), its patch tokens


def shards(items: Sequence[Item], folder: Path, jobs: int) -> list[Targets]:
    """Return the targets, mapped from files. Those that are not in `folder` yet are computed."""
    folder.mkdir(parents=True, exist_ok=True)
    parts = {
        folder / f"{start:06}.pt": items[start : start + SHARD]
        for start in range(0, len(items), SHARD)
    }
    Parallel(jobs, verbose=10)(
        delayed(write_shard)(part, path) for path, part in parts.items() if not path.exists()
    )
    return [Targets(*torch.load(path, mmap=True)) for path in parts]


def write_shard(items: Sequence[Item], path: Path) -> None:
    pixels = torch.from_numpy(np.stack([item.pixels() for item in items]))
    teachers = _teachers()
    batches = (each.permute(0, 3, 1, 2).float() for each in pixels.split(_BATCH))
    seen = [(teachers.siglip(batch), *teachers.dino(batch)) for batch in batches]
    with replacing(path) as draft:
        torch.save((pixels, *(torch.cat(each).half() for each in zip(*seen, strict=True))), draft)


@functools.cache
def _teachers() -> Teachers:
    return Teachers(_MERGED_TOKENS)
