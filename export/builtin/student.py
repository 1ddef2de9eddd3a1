"""The network that ships: MobileNetV4-small, pooled at every stage, with a head of its own."""

from typing import NamedTuple

import timm
import torch
from torch import nn
from torch.nn import functional

from edgescene.export.recipe import InputNormalization

STUDENT = "mobilenetv4_conv_small.e2400_r224_in1k"
SIZE, STRIDE = 160, 32
EARLY_CHANNELS, MAP_CHANNELS = 64 + 96 + 128, 960
POOLED = EARLY_CHANNELS + MAP_CHANNELS
HIDDEN, EMBEDDING = 768, 384
ROLL_ANGLES = torch.arange(36) * (2 * torch.pi / 36)
_CELLS = SIZE // STRIDE

# A picture darker than this mean level is brightened to it, within reason.
DIM_LEVEL = 80.0
MOST_GAIN = 6
# One level stands for zero in all channels, so that the 8-bit graph can take levels as they are.
ZERO_LEVEL = 114


class StudentOutput(NamedTuple):
    embedding: torch.Tensor  # (batch, 384), from which the teachers' are read
    pooled: torch.Tensor  # (batch, 1248)
    last_map: torch.Tensor  # (batch, 960, size / 32, size / 32)
    rolls: torch.Tensor  # a log likelihood for each of ROLL_ANGLES


class RollHead(nn.Module):
    """Reads maps as well as pooled features: where the sky is says most about which way is up.

    It scores angles, since a corridor may be upright or upside down but not halfway between.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(nn.Conv2d(96, 64, 2, 2, bias=False), nn.BatchNorm2d(64))
        self.coarse = nn.Sequential(nn.Conv2d(128, 64, 1, bias=False), nn.BatchNorm2d(64))
        self.of_maps = nn.Conv2d(64, len(ROLL_ANGLES), _CELLS)
        self.of_hidden = nn.Conv2d(HIDDEN, len(ROLL_ANGLES), 1)

    def forward(
        self, fine: torch.Tensor, coarse: torch.Tensor, hidden: torch.Tensor
    ) -> torch.Tensor:
        maps = functional.relu(self.fine(fine) + self.coarse(coarse))
        if maps.shape[-1] != _CELLS:  # while it trains on smaller pictures
            maps = functional.interpolate(maps, _CELLS, mode="bilinear")
        scores: torch.Tensor = self.of_maps(maps) + self.of_hidden(hidden)
        return scores.flatten(1)


class Student(nn.Module):
    """Takes RGB pictures in 0..255. Its head is of convolutions, so that it runs in 8 bits too."""

    def __init__(self) -> None:
        super().__init__()
        stock = timm.create_model(STUDENT, pretrained=True)
        stages = list(stock.get_submodule("blocks").children())
        self.stem = nn.Sequential(stock.get_submodule("conv_stem"), stock.get_submodule("bn1"))
        _take_levels(*self.stem)
        self.early = nn.Sequential(*stages[:2])
        self.late = nn.ModuleList(stages[2:])
        self.pooled_norm = nn.BatchNorm2d(POOLED, affine=False)
        self.hidden = _pointwise(POOLED, HIDDEN)
        self.embed = nn.Sequential(
            nn.Conv2d(HIDDEN, EMBEDDING, 1, bias=False), nn.BatchNorm2d(EMBEDDING, affine=False)
        )
        self.roll = RollHead()

    def forward(self, pictures: torch.Tensor) -> StudentOutput:
        level = pictures.mean((2, 3), keepdim=True).sum(1, keepdim=True) / 3
        gain = DIM_LEVEL / level.clamp(DIM_LEVEL / MOST_GAIN, DIM_LEVEL)
        maps = [self.early(self.stem((pictures * gain).clamp_(max=255).sub_(ZERO_LEVEL)))]
        for stage in self.late:
            maps.append(stage(maps[-1]))
        pooled = self.pooled_norm(torch.cat([each.mean((2, 3), keepdim=True) for each in maps], 1))
        hidden = self.hidden(pooled)
        rolls = self.roll(maps[1], maps[2], hidden)
        return StudentOutput(self.embed(hidden).flatten(1), pooled.flatten(1), maps[-1], rolls)


@torch.no_grad()
def _take_levels(convolution: nn.Module, norm: nn.Module) -> None:
    """Fold ImageNet's mean and deviation into the first layer."""
    mean, std = (
        255 * torch.tensor(each) for each in (InputNormalization.mean, InputNormalization.deviation)
    )
    weight = convolution.get_parameter("weight").div_(std.view(1, 3, 1, 1))
    norm.get_buffer("running_mean").add_(weight.sum((2, 3)) @ (mean - ZERO_LEVEL))


def _pointwise(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )
