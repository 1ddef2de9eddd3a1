"""Fine-tune the student towards the teacher. An interrupted run resumes at its last epoch."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edgescene.atomic import replacing
from edgescene.features.network import Features
from export.builtin.lessons import Lesson, Lessons
from export.builtin.recipe import NetworkSettings, Recipe
from export.builtin.student import FEATURES, MAP_CHANNELS, Student


class Heads(nn.Module):
    """Linear read-outs that only training uses. What they can read, an SVM can too."""

    def __init__(self, width: int, categories: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(FEATURES, affine=False)
        self.summary = nn.Linear(FEATURES, 2 * width)
        self.patches = nn.Conv2d(MAP_CHANNELS, width, 1)
        self.categories = nn.Linear(2 * width, categories)

    def basis(self) -> Features:
        variance = self.norm.get_buffer("running_var") + self.norm.eps
        return np.asarray((self.summary.weight / variance.sqrt()).detach())

    def losses(self, features: torch.Tensor, maps: torch.Tensor, lesson: Lesson) -> torch.Tensor:
        """Class token, mean patch token, patch tokens and category."""
        summary = self.summary(self.norm(features))
        token, mean_patch = summary.chunk(2, dim=1)
        logits = self.categories(functional.normalize(summary) * 8).log_softmax(1)
        return torch.stack(
            [
                _cosine_loss(token, lesson.tokens),
                _cosine_loss(mean_patch, lesson.patches.mean((2, 3))),
                _cosine_loss(self.patches(maps), lesson.patches),
                functional.kl_div(logits, lesson.categories, reduction="batchmean"),
            ]
        )


def distil(files: list[Path], recipe: Recipe, work: Path, jobs: int) -> tuple[Student, Features]:
    """The trained student, and the directions in its features that predict the teacher's."""
    settings = recipe.network
    torch.manual_seed(recipe.seed)
    lessons = Lessons(files, recipe, work / "teacher", jobs)
    student = Student()
    heads = Heads(lessons.tokens.shape[1], lessons.categories.shape[1])
    both = nn.ModuleDict({"student": student, "heads": heads})
    both.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer, schedule = _optimizer(student, heads, settings, len(lessons))
    weights = torch.tensor([1, 0.5, settings.patch_weight, settings.category_weight])

    checkpoint, done = work / "checkpoint.pt", 0
    fingerprint = repr((recipe.seed, recipe.size, settings))
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        if saved["settings"] != fingerprint:
            raise SystemExit(f"{checkpoint} follows another recipe; delete it to start again")
        both.load_state_dict(saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        done = saved["epochs"]

    both.train()
    for epoch in range(done, settings.epochs):
        started, total = time.monotonic(), torch.zeros(len(weights))
        for lesson in lessons.epoch(epoch):
            features, maps = student(lesson.pictures)
            losses = heads.losses(features, maps, lesson)
            optimizer.zero_grad()
            (losses @ weights).backward()
            optimizer.step()
            schedule.step()
            total += losses.detach()
        state = {
            "settings": fingerprint,
            "weights": both.state_dict(),
            "optimizer": optimizer.state_dict(),
            "schedule": schedule.state_dict(),
            "epochs": epoch + 1,
        }
        with replacing(checkpoint) as draft:
            torch.save(state, draft)
        means = " ".join(f"{loss:.4f}" for loss in total / len(lessons))
        print(f"epoch {epoch + 1}: losses {means}, {time.monotonic() - started:.0f} s", flush=True)
    student.eval()
    return student, heads.basis()


def _optimizer(
    student: Student, heads: Heads, settings: NetworkSettings, steps: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    trained = [weight for weight in student.parameters() if weight.requires_grad]
    groups: list[dict[str, object]] = [
        {"params": [weight for weight in trained if weight.ndim > 1]},
        {"params": [weight for weight in trained if weight.ndim == 1], "weight_decay": 0},
        {"params": list(heads.parameters())},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)
    rates = [settings.learning_rate, settings.learning_rate, settings.head_learning_rate]
    return optimizer, torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rates, total_steps=settings.epochs * steps, pct_start=0.08
    )


def _cosine_loss(predicted: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return 1 - functional.cosine_similarity(predicted, target, dim=1).mean()
