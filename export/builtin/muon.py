"""Muon (K. Jordan and others, 2024), for convolutions that a batch norm follows."""

from collections.abc import Iterable

import torch

from export.builtin.teachers import fastest_float

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """Each step is the orthogonalized momentum, so rare directions learn as fast as common ones.

    A batch norm makes a filter's length irrelevant. Lengths are therefore held, and the learning
    rate is the angle by which a filter turns in one step.
    """

    def __init__(self, weights: Iterable[torch.Tensor]) -> None:
        super().__init__(weights, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            length = weight.flatten(1).norm(dim=1).view(-1, 1, 1, 1)
            gradient = weight.grad * length
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(gradient, 1 - _MOMENTUM)
            turn = gradient.lerp_(momentum, _MOMENTUM).flatten(1)
            if weight.shape[1] > 1:  # the filters of a depthwise layer share no inputs
                turn = _orthogonalized(turn)
            turn = torch.nn.functional.normalize(turn).view(weight.shape)
            weight -= group["lr"] * length * turn
            weight *= length / weight.flatten(1).norm(dim=1).view(-1, 1, 1, 1).clamp_min(1e-12)


def _orthogonalized(matrix: torch.Tensor) -> torch.Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalized(matrix.T).T
    wide, (a, b, c) = (matrix / (matrix.norm() + 1e-20)).to(fastest_float()), _NEWTON_SCHULZ
    for _ in range(4):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.float()
