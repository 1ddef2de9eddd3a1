"""Batches of augmented pictures, each with what the teacher saw in that part of the original."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from edgescene.sources.frame import Pixels
from export.builtin import augment, teacher
from export.builtin.recipe import Recipe, Stage
from export.builtin.student import ROLL_ANGLES, STRIDE

# Regularized enough that the teacher's opinion also says which categories look alike.
_CATEGORY_C = 0.003
_ROLL_SPREAD = np.radians(6)  # photographs are not quite level themselves


class Lesson(NamedTuple):
    pictures: torch.Tensor  # (batch, 3, size, size), 0..255
    tokens: torch.Tensor  # (batch, 384)
    patches: torch.Tensor  # (batch, 384, size / 32, size / 32)
    categories: torch.Tensor  # (batch, categories), probabilities
    rolls: torch.Tensor  # (batch, angles), probabilities


class Lessons:
    """The teacher runs once per picture: a view's patch targets are cut from its whole map."""

    def __init__(self, files: list[Path], recipe: Recipe, cache: Path, jobs: int) -> None:
        self._recipe = recipe
        tokens, patches = teacher.targets(files, cache, jobs)
        self._pictures = teacher.read_pictures(files).permute(0, 2, 3, 1).numpy()
        self.tokens = _standardized(tokens.float(), (0,))
        self._patches = _standardized(patches.float(), (0, 2, 3))
        summary = torch.cat([self.tokens, _standardized(self._patches.mean((2, 3)), (0,))], 1)
        names = [file.parent.name for file in files]
        probe = LogisticRegression(C=_CATEGORY_C, max_iter=300).fit(summary.numpy(), names)
        self.categories = torch.from_numpy(probe.predict_proba(summary.numpy())).float()

    def __len__(self) -> int:
        return len(self._pictures) // self._recipe.batch

    def epoch(self, stage: Stage, number: int) -> Iterator[Lesson]:
        """Seeded by its number, so a resumed run sees the batches of an unbroken one."""
        random = np.random.default_rng([self._recipe.seed, number])
        order = random.permutation(len(self._pictures))[: len(self) * self._recipe.batch]
        for indices in order.reshape(len(self), -1):
            lesson = self._lesson(indices, stage, random)
            yield _paste(lesson, random) if random.random() < stage.pasted_share else lesson

    def sample(self, count: int) -> torch.Tensor:
        """Whole pictures at the student's size, from all over the set."""
        chosen = self._pictures[:: -(-len(self._pictures) // count)]
        size = self._recipe.size
        return _as_batch([augment.look_through(each, np.eye(2, 3), size) for each in chosen])

    def _lesson(self, indices: np.ndarray, stage: Stage, random: np.random.Generator) -> Lesson:
        size = self._recipe.size
        windows = np.stack([augment.random_window(random, stage.rolled_share) for _ in indices])
        views = [
            augment.random_view(picture, window, size, stage, random)
            for picture, window in zip(self._pictures[indices], windows, strict=True)
        ]
        rolls = torch.tensor([augment.roll_of(window) for window in windows])
        cells = [len(indices), 1, size // STRIDE, size // STRIDE]
        grid = functional.affine_grid(torch.from_numpy(windows).float(), cells, align_corners=False)
        return Lesson(
            _as_batch(views),
            self.tokens[indices],
            functional.grid_sample(self._patches[indices], grid, "bilinear", "border", False),
            self.categories[indices],
            ((rolls[:, None] - ROLL_ANGLES).cos() / _ROLL_SPREAD**2).softmax(1),
        )


def _as_batch(views: list[Pixels]) -> torch.Tensor:
    return torch.from_numpy(np.stack(views)).permute(0, 3, 1, 2).float()


def _standardized(values: torch.Tensor, over: tuple[int, ...]) -> torch.Tensor:
    return (values - values.mean(over, keepdim=True)) / values.std(over, keepdim=True)


def _paste(lesson: Lesson, random: np.random.Generator) -> Lesson:
    """Paste whole cells of each picture's neighbour into it, so that patch targets stay exact."""
    cells = lesson.patches.shape[-1]
    height, width = random.integers(2, cells, 2)
    top, left = random.integers(0, [cells - height + 1, cells - width + 1])
    for values, step in ((lesson.pictures, STRIDE), (lesson.patches, 1)):
        box = values[..., top * step : (top + height) * step, left * step : (left + width) * step]
        box.copy_(box.roll(1, 0))
    share = float(height * width / cells**2)
    return lesson._replace(
        tokens=lesson.tokens.lerp(lesson.tokens.roll(1, 0), share),
        categories=lesson.categories.lerp(lesson.categories.roll(1, 0), share),
        rolls=lesson.rolls.lerp(lesson.rolls.roll(1, 0), share),
    )
