"""Removing the channels that other channels can stand in for."""

import torch
from torch import nn
from torch.nn import functional

_RIDGE = 1e-6


@torch.no_grad()
def narrow(network: nn.Module, name: str, channels: int, pictures: torch.Tensor) -> None:
    """Leave the named convolution that many input channels, and stop computing the others.

    Its weights are refitted so that its output on `pictures` changes as little as it can. Its
    input must feed nothing else.
    """
    layers = [each for each in network.modules() if isinstance(each, nn.Conv2d | nn.BatchNorm2d)]
    reader = network.get_submodule(name)
    assert isinstance(reader, nn.Conv2d)
    position = layers.index(reader)
    patches = _patches_seen(network.eval(), reader, pictures)
    old = reader.weight.flatten(1).double()
    new, kept = _least_loss(old, patches.cov(), reader.in_channels, channels)

    # The batch norm that follows takes up the change in the mean.
    layers[position + 1].get_buffer("running_mean").add_((new - old) @ patches.mean(1))
    reader.weight = nn.Parameter(new.view(reader.weight.shape)[:, kept].float())
    reader.in_channels = channels
    for layer in reversed(layers[:position]):
        for key, value in layer.state_dict(keep_vars=True).items():
            if value.ndim:
                is_weight = isinstance(value, nn.Parameter)
                setattr(layer, key, nn.Parameter(value[kept]) if is_weight else value[kept])
        if isinstance(layer, nn.Conv2d):
            layer.out_channels = channels
            if layer.groups == 1:
                break  # this is where the channels were made; a depthwise layer only passes them on
            layer.groups = layer.in_channels = channels


def _patches_seen(network: nn.Module, reader: nn.Conv2d, pictures: torch.Tensor) -> torch.Tensor:
    """A column for each place where the convolution is applied."""
    seen: list[torch.Tensor] = []
    with reader.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        network(pictures)
    patches = functional.unfold(seen[0], reader.kernel_size, stride=reader.stride)
    return patches.transpose(0, 1).flatten(1).double()


def _least_loss(
    weights: torch.Tensor, covariance: torch.Tensor, before: int, after: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Hassibi and Stork's optimal brain surgeon, a channel at a time. New weights and a mask."""
    taps = len(covariance) // before
    deviation = (weights @ covariance @ weights.T).diag().sqrt()[:, None]
    weights = weights / deviation
    ridge = _RIDGE * covariance.diag().mean() * torch.eye(len(covariance))
    inverse = torch.linalg.inv(covariance + ridge)
    kept = torch.ones(before, dtype=torch.bool)
    for _ in range(before - after):
        blocks = inverse.reshape(before, taps, before, taps).diagonal(0, 0, 2).permute(2, 0, 1)
        by_channel = weights.view(-1, before, taps).transpose(0, 1)[kept]
        loss = ((by_channel @ torch.linalg.inv(blocks[kept])) * by_channel).sum((1, 2))
        channel = int(kept.nonzero()[loss.argmin()])
        span = slice(channel * taps, (channel + 1) * taps)
        stand_ins = torch.linalg.solve(inverse[span, span], inverse[span])
        weights = weights - weights[:, span] @ stand_ins
        inverse = inverse - inverse[:, span] @ stand_ins
        kept[channel] = False
    return weights * deviation, kept
