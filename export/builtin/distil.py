"""Training the student towards the teachers. A stopped run resumes at its last checkpoint."""

import time
from concurrent.futures import Executor, ThreadPoolExecutor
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
from export.builtin.recipe import Recipe, Stage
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


class Trainer:
    """The student, its read-outs and their optimizers."""

    def __init__(self, pictures: DistillationSet, recipe: Recipe) -> None:
        torch.manual_seed(recipe.seed)
        self._recipe, self.student = recipe, (student := Student())
        self._read_outs = ReadOuts(len(pictures.labels.categories))
        for convolution, channels in recipe.narrow.items():
            narrow(student, convolution, channels, pictures.sample(_NARROWING_PICTURES, SIZE))
        self._both = nn.ModuleDict({"student": student, "read_outs": self._read_outs})
        speed_up(self._both)
        self._both.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        body = nn.ModuleList([student.stem, student.early, student.late])
        filters = [weight for weight in body.parameters() if weight.ndim == 4]
        others = [w for w in self._both.parameters() if all(w is not each for each in filters)]
        self._muon = Muon(filters)
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)
        self._saved: dict[str, nn.Module | torch.optim.Optimizer] = {
            "weights": self._both,
            "muon": self._muon,
            "adam": self._adam,
        }

    def begin(self, stage: Stage) -> None:
        self._both.requires_grad_(stage.layers != "roll").train(stage.layers != "roll")
        self.student.roll.requires_grad_().train()
        for layers in (self.student.stem, self.student.early):
            layers.requires_grad_(stage.layers == "all").train(stage.layers == "all")
        self._roll_log_prior, self._weights = roll_prior(stage.shares).log(), stage.loss_weights

    def step(self, batch: Batch, rate: float, pool: Executor) -> dict[str, float]:
        """Learn from one batch, and return its losses.

        Its halves fit the processor's cache, and a thread for each is faster than torch's own.
        """
        self._both.zero_grad()
        halves = map(Batch._make, zip(*(part.chunk(2) for part in batch), strict=True))
        *_, losses = pool.map(self._backpropagate, halves)
        self._muon.param_groups[0]["lr"] = rate
        self._adam.param_groups[0]["lr"] = rate * self._recipe.head_learning_rate
        self._muon.step()
        self._adam.step()
        return losses

    def save(self, checkpoint: Path, settings: str, steps: int) -> None:
        state = {name: part.state_dict() for name, part in self._saved.items()}
        with replacing(checkpoint) as draft:
            torch.save(state | {"settings": settings, "steps": steps}, draft)

    def resume(self, checkpoint: Path, settings: str) -> int:
        """Load a stage's checkpoint if there is one, and return how many steps it has had."""
        if not checkpoint.exists():
            return 0
        state = torch.load(checkpoint)
        if state["settings"] != settings:
            raise SystemExit(f"{checkpoint} follows another recipe; delete it to start again")
        for name, part in self._saved.items():
            part.load_state_dict(state[name])
        return int(state["steps"])

    def _backpropagate(self, batch: Batch) -> dict[str, float]:
        with torch.autocast("cpu", enabled=fastest_float() == torch.bfloat16):
            output = self.student(batch.pictures)
            losses = self._read_outs.losses(output, batch, self._roll_log_prior)
        torch.stack([self._weights[name] * loss for name, loss in losses.items()]).sum().backward()
        return {name: loss.item() for name, loss in losses.items()}


def distil(pictures: DistillationSet, recipe: Recipe, work: Path, jobs: int) -> Student:
    """Run the recipe's stages, or what is left of them."""
    torch.set_num_threads(1)
    trainer = Trainer(pictures, recipe)
    for number, stage in enumerate(recipe.stages):
        checkpoint, so_far = work / f"stage{number + 1}.pt", recipe.stages[: number + 1]
        settings = repr((recipe.seed, recipe.batch, so_far))
        done = trainer.resume(checkpoint, settings)
        trainer.begin(stage)
        history, started, batches = [], time.monotonic(), pictures.batches(stage, number, done)
        with ThreadPoolExecutor(jobs) as pool, ThreadPoolExecutor(1) as loader:
            coming = loader.submit(next, batches)
            for step in range(done + 1, stage.steps + 1):
                batch, coming = coming.result(), loader.submit(next, batches)
                rate = float(np.interp(step, [0, stage.steps], stage.learning_rates))
                warmth = min(step / _WARM_UP, 1) if number == 0 else 1
                history.append(trainer.step(batch, rate * warmth, pool))
                if step % _CHECKPOINT_EVERY == 0 or step == stage.steps:
                    trainer.save(checkpoint, settings, step)
                    seconds = time.monotonic() - started
                    print(f"stage {number + 1}, step {step}, {seconds:.0f} s: {_means(history)}")
                    history.clear()
    return trainer.student.eval()


def _means(history: list[dict[str, float]]) -> str:
    means = {name: np.mean([losses[name] for losses in history]) for name in history[0]}
    return ", ".join(f"{name} {mean:.4f}" for name, mean in means.items())


def _cosine_loss(predicted: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return 1 - functional.cosine_similarity(predicted.float(), target, dim=1).mean()


def _divergence(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return functional.kl_div(logits.float().log_softmax(1), target, reduction="batchmean")
