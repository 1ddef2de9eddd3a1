"""The network that ships: MobileNetV4-small without its head, pooled at every stage."""

from typing import NamedTuple

import timm
import torch
from torch import nn

from export.builtin.teacher import standardize

STUDENT = "mobilenetv4_conv_small.e2400_r224_in1k"
STRIDE = 32
MAP_CHANNELS = 960
FEATURES = 64 + 96 + 128 + MAP_CHANNELS
ROLL_ANGLES = torch.arange(36) * (2 * torch.pi / 36)

# A picture darker than this mean level is brightened to it, within reason.
_DIM_LEVEL = 80.0
_MOST_GAIN = 6


class Answer(NamedTuple):
    features: torch.Tensor
    last_map: torch.Tensor
    rolls: torch.Tensor  # a logit for each of ROLL_ANGLES


class RollHead(nn.Module):
    """Reads maps, not pooled features: where the sky is says most about which way is up.

    It scores angles, since a corridor may be upright or upside down but not halfway between.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = _pointwise(96, 32)
        self.coarse = _pointwise(128, 64)
        self.scores = nn.Linear((32 + 64) * 5 * 5, len(ROLL_ANGLES))

    def forward(self, fine: torch.Tensor, coarse: torch.Tensor) -> torch.Tensor:
        both = torch.cat([nn.functional.avg_pool2d(self.fine(fine), 2), self.coarse(coarse)], 1)
        scores: torch.Tensor = self.scores(
            nn.functional.dropout(both.flatten(1), 0.2, self.training)
        )
        return scores


class Student(nn.Module):
    """Takes RGB pictures in 0..255.

    The stock head holds half of the weights and serves ImageNet's classes, so it is left out.
    """

    def __init__(self) -> None:
        super().__init__()
        stock = timm.create_model(STUDENT, pretrained=True)
        stages = list(stock.get_submodule("blocks").children())
        self.stem = nn.Sequential(stock.get_submodule("conv_stem"), stock.get_submodule("bn1"))
        self.early = nn.Sequential(*stages[:2])
        self.late = nn.ModuleList(stages[2:])
        self.roll = RollHead()

    def forward(self, pictures: torch.Tensor) -> Answer:
        level = pictures.mean((2, 3), keepdim=True).sum(1, keepdim=True) / 3
        gain = _DIM_LEVEL / level.clamp(_DIM_LEVEL / _MOST_GAIN, _DIM_LEVEL)
        maps = [self.early(self.stem(standardize(pictures, gain)))]
        for stage in self.late:
            maps.append(stage(maps[-1]))
        pooled = [each.mean((2, 3), keepdim=True) for each in maps]
        return Answer(torch.cat(pooled, dim=1).flatten(1), maps[-1], self.roll(maps[1], maps[2]))


def _pointwise(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )
