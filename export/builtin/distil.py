"""Training the student towards the teachers. A stopped run resumes at its last checkpoint."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edgescene.util.atomic import replacing
from export.builtin.distillation_set import Batch, DistillationSet, roll_prior
from export.builtin.fast_layers import speed_up
from export.builtin.muon import Muon
from export.builtin.narrow import narrow
from export.builtin.recipe import Recipe
from export.builtin.student import EMBEDDING, MAP_CHANNELS, SIZE, Student, StudentOutput
from export.builtin.teachers import fastest_float

_NARROWING_PICTURES = 128
_WARM_UP, _CHECKPOINT_EVERY = 60, 100  # steps
_INSTANCE_TEMPERATURE = 0.1


class ReadOuts(nn.Module):
    """Linear maps from the student to its targets. What they can read, an SVM can too."""

    def __init__(self, categories: int) -> None:
        super().__init__()
        self.siglip = nn.Linear(EMBEDDING, 768)
        self.dino = nn.Linear(EMBEDDING, 384)
        self.patches = nn.Conv2d(MAP_CHANNELS, 384, 1)
        self.categories = nn.Linear(EMBEDDING, categories)

    def losses(
        self, output: StudentOutput, batch: Batch, roll_log_prior: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        token = functional.normalize(self.dino(output.embedding).float())
        cosines = (token @ functional.normalize(batch.tokens).T).float()
        return {
            "siglip": _cosine_loss(self.siglip(output.embedding), batch.siglip),
            "dino": _cosine_loss(token, batch.tokens),
            "dino_patches": _cosine_loss(self.patches(output.last_map), batch.patches),
            "instance": functional.cross_entropy(
                cosines / _INSTANCE_TEMPERATURE, torch.arange(len(token))
            ),
            "category": _divergence(self.categories(output.embedding), batch.categories),
            # With the prior added here, the head does not learn to bet on upright.
            "roll": _divergence(output.rolls + roll_log_prior, batch.rolls),
        }


def distil(pictures: DistillationSet, recipe: Recipe, work: Path) -> Student:
    """Run the recipe's stages, or what is left of them."""
    torch.manual_seed(recipe.seed)
    student, read_outs = Student(), ReadOuts(len(pictures.labels.categories))
    for convolution, channels in recipe.narrow.items():
        narrow(student, convolution, channels, pictures.sample(_NARROWING_PICTURES, SIZE))
    both = nn.ModuleDict({"student": student, "read_outs": read_outs})
    speed_up(both)
    both.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    body = nn.ModuleList([student.stem, student.early, student.late])
    filters = [weight for weight in body.parameters() if weight.ndim == 4]
    others = [weight for weight in both.parameters() if all(weight is not each for each in filters)]
    muon, adam = Muon(filters), torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)
    parts: dict[str, nn.Module | torch.optim.Optimizer] = {
        "weights": both,
        "muon": muon,
        "adam": adam,
    }

    for number, stage in enumerate(recipe.stages):
        checkpoint, done = work / f"stage{number + 1}.pt", 0
        settings = repr(
            (recipe.seed, recipe.batch, recipe.loss_weights, recipe.stages[: number + 1])
        )
        if checkpoint.exists():
            saved = torch.load(checkpoint)
            if saved["settings"] != settings:
                raise SystemExit(f"{checkpoint} follows another recipe; delete it to start again")
            done = saved["steps"]
            for name, part in parts.items():
                part.load_state_dict(saved[name])
        both.train()
        body[:2].requires_grad_(stage.early_layers).train(stage.early_layers)
        log_prior, history, started = roll_prior(stage.shares).log(), [], time.monotonic()
        for step, batch in enumerate(pictures.batches(stage, number, done), done + 1):
            rate = float(np.interp(step, [0, stage.steps], stage.learning_rates))
            rate *= min(step / _WARM_UP, 1) if number == 0 else 1
            muon.param_groups[0]["lr"] = rate
            adam.param_groups[0]["lr"] = rate * recipe.head_learning_rate
            both.zero_grad()
            for half in zip(*(each.chunk(2) for each in batch), strict=True):  # fits the cache
                with torch.autocast("cpu", enabled=fastest_float() == torch.bfloat16):
                    losses = read_outs.losses(student(half[0]), Batch(*half), log_prior)
                weighted = [recipe.loss_weights[name] * losses[name] for name in losses]
                torch.stack(weighted).sum().backward()
            muon.step()
            adam.step()
            history.append([loss.item() for loss in losses.values()])
            if step % _CHECKPOINT_EVERY == 0 or step == stage.steps:
                state = {name: part.state_dict() for name, part in parts.items()}
                with replacing(checkpoint) as draft:
                    torch.save(state | {"settings": settings, "steps": step}, draft)
                means = zip(
                    losses, np.mean(history[-_CHECKPOINT_EVERY // 2 :], axis=0), strict=True
                )
                report = ", ".join(f"{name} {mean:.4f}" for name, mean in means)
                seconds = time.monotonic() - started
                print(f"stage {number + 1}, step {step}, {seconds:.0f} s: {report}", flush=True)
    return student.eval()


def _cosine_loss(predicted: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return 1 - functional.cosine_similarity(predicted.float(), target, dim=1).mean()


def _divergence(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return functional.kl_div(logits.float().log_softmax(1), target, reduction="batchmean")
