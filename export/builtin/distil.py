"""Fine-tune the student towards the teacher. An interrupted run resumes at its last epoch."""

import copy
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edgescene.atomic import replacing
from edgescene.features.network import Features
from export.builtin.lessons import Lesson, Lessons
from export.builtin.narrow import narrow
from export.builtin.recipe import Recipe, Stage
from export.builtin.student import FEATURES, MAP_CHANNELS, Answer, Student

_NARROWING_PICTURES = 128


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

    def losses(self, answer: Answer, lesson: Lesson) -> torch.Tensor:
        """Class token, mean patch token, patch tokens, category and roll."""
        summary = self.summary(self.norm(answer.features))
        token, mean_patch = summary.chunk(2, dim=1)
        logits = self.categories(functional.normalize(summary) * 8).log_softmax(1)
        return torch.stack(
            [
                _cosine_loss(token, lesson.tokens),
                _cosine_loss(mean_patch, lesson.patches.mean((2, 3))),
                _cosine_loss(self.patches(answer.last_map), lesson.patches),
                functional.kl_div(logits, lesson.categories, reduction="batchmean"),
                functional.kl_div(answer.rolls.log_softmax(1), lesson.rolls, reduction="batchmean"),
            ]
        )


def distil(lessons: Lessons, recipe: Recipe, work: Path) -> tuple[Student, Features]:
    """The trained student, and the directions in its features that predict the teacher's."""
    torch.manual_seed(recipe.seed)
    student = Student()
    heads = Heads(lessons.tokens.shape[1], lessons.categories.shape[1])
    for index, stage in enumerate(recipe.stages):
        for convolution, channels in stage.narrow.items():
            narrow(student, convolution, channels, lessons.sample(_NARROWING_PICTURES))
        _train(student, heads, lessons, recipe, index, work / f"stage{index + 1}.pt")
    return student, heads.basis()


def _train(
    student: Student, heads: Heads, lessons: Lessons, recipe: Recipe, index: int, checkpoint: Path
) -> None:
    *earlier, stage = recipe.stages[: index + 1]
    both = nn.ModuleDict({"student": student, "heads": heads})
    both.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    both.requires_grad_(False).eval()
    trained: dict[str, list[nn.Module]] = {
        "late layers": [student.late, student.roll, heads],
        "all": [both],
        "roll": [student.roll],
    }
    for part in trained[stage.trained]:
        part.requires_grad_(True).train()
    optimizer, schedule = _optimizer(student, heads, stage, recipe.weight_decay, len(lessons))
    weights = torch.tensor([1, 0.5, stage.patch_weight, stage.category_weight, stage.roll_weight])

    done, first = 0, copy.deepcopy(both.state_dict())
    settings = repr((recipe.seed, recipe.size, recipe.batch, recipe.weight_decay, earlier, stage))
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        if saved["settings"] != settings:
            raise SystemExit(f"{checkpoint} follows another recipe; delete it to start again")
        both.load_state_dict(saved["weights"])
        done = saved["epochs"]
        if done < stage.epochs:
            optimizer.load_state_dict(saved["optimizer"])
            schedule.load_state_dict(saved["schedule"])

    for epoch in range(done, stage.epochs):
        started, total = time.monotonic(), torch.zeros(len(weights))
        number = sum(each.epochs for each in earlier) + epoch
        for lesson in lessons.epoch(stage, number):
            losses = heads.losses(student(lesson.pictures), lesson)
            optimizer.zero_grad()
            (losses @ weights).backward()
            optimizer.step()
            schedule.step()
            total += losses.detach()
        state = {
            "settings": settings,
            "weights": both.state_dict(),
            "optimizer": optimizer.state_dict(),
            "schedule": schedule.state_dict(),
            "epochs": epoch + 1,
        }
        with replacing(checkpoint) as draft:
            torch.save(state, draft)
        means = " ".join(f"{loss:.4f}" for loss in total / len(lessons))
        print(f"epoch {number + 1}: losses {means}, {time.monotonic() - started:.0f} s", flush=True)
    for name, value in both.eval().state_dict().items():
        if value.is_floating_point():
            value.lerp_(first[name], stage.retreat)


def _optimizer(
    student: Student, heads: Heads, stage: Stage, weight_decay: float, steps: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    body = nn.ModuleList([student.stem, student.early, student.late])
    trained = [weight for weight in body.parameters() if weight.requires_grad]
    groups: list[dict[str, object]] = [
        {"params": [weight for weight in trained if weight.ndim > 1]},
        {"params": [weight for weight in trained if weight.ndim == 1], "weight_decay": 0},
        {"params": [*heads.parameters(), *student.roll.parameters()]},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=weight_decay, fused=True)
    rates = [stage.learning_rate, stage.learning_rate, stage.head_learning_rate]
    return optimizer, torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rates, total_steps=stage.epochs * steps, pct_start=0.08
    )


def _cosine_loss(predicted: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return 1 - functional.cosine_similarity(predicted, target, dim=1).mean()
