"""Batches of augmented pictures, each with what the teachers saw in the original."""

import dataclasses
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from edgescene.core.arrays import Pixels
from edgescene.export.backbones.siglip import embed_sentences
from edgescene.util.atomic import replacing
from export.builtin import augment, corpus, targets
from export.builtin.labels import Labels
from export.builtin.near_copies import near_copies
from export.builtin.recipe import Recipe, Shares, Stage
from export.builtin.student import ROLL_ANGLES, STRIDE
from export.builtin.teachers import fastest_float

_ROLL_SPREAD = np.radians(6)  # photographs are not quite level themselves
_FOLDER_SHARE = 0.4  # of a category target; the rest is SigLIP's opinion
_SOFTENING = 1.3  # of that opinion, so that it also says which categories look alike
_FOR_MEANS = 5000  # the first pictures, so that targets stay the same as the set grows


class Batch(NamedTuple):
    pictures: torch.Tensor  # (batch, 3, size, size), 0..255
    siglip: torch.Tensor  # (batch, 768), centred
    tokens: torch.Tensor  # (batch, 384), centred
    patches: torch.Tensor  # (batch, 384, size / 32, size / 32), centred
    categories: torch.Tensor  # (batch, categories), probabilities
    rolls: torch.Tensor  # (batch, angles), probabilities


class DistillationSet:
    """The first `count` pictures of the corpus, less those that may not be trained on.

    The teachers see each picture once: a view's patch targets are cut from its whole map.

    Attributes:
        opinions: (pictures, categories), SigLIP's probabilities.
    """

    def __init__(
        self, count: int, recipe: Recipe, data: Path, more: Path, work: Path, jobs: int
    ) -> None:
        self.labels, self._recipe = Labels(data), recipe
        items = corpus.training_items(data, more)[:count]
        shards = targets.shards(items, work / "targets", jobs)
        pixels = [picture for shard in shards for picture in shard.pixels.numpy()]
        allowed = ~near_copies(pixels, data, more, work)
        self._ranks = np.flatnonzero(allowed)
        self.items = [items[rank] for rank in self._ranks]
        self.pixels = [pixels[rank] for rank in self._ranks]
        self._is_places = np.array(
            [item.file.is_relative_to(data / "places") for item in self.items]
        )

        kept = torch.from_numpy(allowed)
        self.siglip = torch.cat([shard.siglip for shard in shards])[kept].float()
        self.tokens = torch.cat([shard.tokens for shard in shards])[kept].float()
        self._patches = torch.cat([shard.patches for shard in shards])[kept]
        self.siglip_mean = self.siglip[:_FOR_MEANS].mean(0)
        self._token_mean = self.tokens[:_FOR_MEANS].mean(0)
        self._patch_mean = self._patches[:_FOR_MEANS].float().mean((0, 2, 3))[:, None, None]

        logits = self.siglip @ _sentence_weights(self.labels.sentences, work).T
        self.opinions, self._categories = logits.softmax(1), (logits / _SOFTENING).softmax(1)
        outdoor = [
            self.labels.settings.get(self.labels.label_of(category) or "") == "outdoor"
            for category in self.labels.categories
        ]
        self._is_outdoor = self.opinions[:, outdoor].sum(1).numpy() > 0.5
        for row, item in zip(self._categories, self.items, strict=True):
            if item.kind == "whole" and (category := self.labels.category_of(item.file)):
                row *= 1 - _FOLDER_SHARE
                row[self.labels.categories.index(category)] += _FOLDER_SHARE

    def batches(self, stage: Stage, number: int, first_step: int = 0) -> Iterator[Batch]:
        """Yield a stage's batches. Each is seeded by its place, so a resumed run sees the same."""
        chosen = np.flatnonzero(self._ranks < stage.pictures)
        chosen = chosen.repeat(np.where(self._is_places[chosen], stage.places_repeats, 1))
        random, batch = np.random.default_rng([self._recipe.seed, number]), self._recipe.batch
        passes = range(stage.steps * batch // len(chosen) + 1)
        order = np.concatenate([random.permutation(chosen) for _ in passes])
        for step in range(first_step, stage.steps):
            random = np.random.default_rng([self._recipe.seed, number, step + 1])
            yield self._batch(order[step * batch :][:batch], stage, random)

    def sample(self, count: int, size: int) -> torch.Tensor:
        """Return the first pictures whole, at that size."""
        return as_batch(
            [augment.look_through(each, np.eye(2, 3), size) for each in self.pixels[:count]]
        )

    def _batch(self, indices: np.ndarray, stage: Stage, random: np.random.Generator) -> Batch:
        windows = np.stack([augment.random_window(random, stage.shares) for _ in indices])
        views, indoors = [], dataclasses.replace(stage.shares, snow=0)
        for index, window in zip(indices, windows, strict=True):
            shares = stage.shares if self._is_outdoor[index] else indoors
            views.append(
                augment.random_view(self.pixels[index], window, stage.size, shares, random)
            )
        cells = [len(indices), 1, stage.size // STRIDE, stage.size // STRIDE]
        grid = functional.affine_grid(torch.from_numpy(windows).float(), cells, align_corners=False)
        patches = self._patches[indices].float() - self._patch_mean
        return Batch(
            as_batch(views),
            self.siglip[indices] - self.siglip_mean,
            self.tokens[indices] - self._token_mean,
            functional.grid_sample(patches, grid, "bilinear", "border", False),
            self._categories[indices],
            _roll_targets(windows),
        )


def as_batch(views: list[Pixels]) -> torch.Tensor:
    return torch.from_numpy(np.stack(views)).permute(0, 3, 1, 2).float()


def roll_prior(shares: Shares) -> torch.Tensor:
    """Return how often each of ROLL_ANGLES is the target."""
    random = np.random.default_rng(0)
    windows = np.stack([augment.random_window(random, shares) for _ in range(20_000)])
    return _roll_targets(windows).mean(0)


def _roll_targets(windows: np.ndarray) -> torch.Tensor:
    rolls = torch.tensor([augment.roll_of(window) for window in windows])
    return ((rolls[:, None] - ROLL_ANGLES).cos() / _ROLL_SPREAD**2).softmax(1)


def _sentence_weights(sentences: tuple[str, ...], work: Path) -> torch.Tensor:
    name = hashlib.sha256("\n".join(sentences).encode()).hexdigest()[:16]
    if not (saved := work / f"sentences-{name}.pt").exists():
        with replacing(saved) as draft:
            torch.save(torch.from_numpy(embed_sentences(sentences, fastest_float())), draft)
    weights: torch.Tensor = torch.load(saved)
    return weights
