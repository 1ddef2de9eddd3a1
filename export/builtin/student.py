"""The network that ships: MobileNetV4-small without its head, pooled at every stage."""

import timm
import torch
from torch import nn

from export.builtin.teacher import standardize

STUDENT = "mobilenetv4_conv_small.e2400_r224_in1k"
STRIDE = 32
MAP_CHANNELS = 960
FEATURES = 64 + 96 + 128 + MAP_CHANNELS


class Student(nn.Module):
    """RGB pictures in 0..255 in; pooled features and the last stage's map out.

    The stock head holds half of the weights and serves ImageNet's classes, so it is left out.
    The early layers keep their stock weights: they hold 4% of the weights, but training them
    would take a third of each step.
    """

    def __init__(self) -> None:
        super().__init__()
        stock = timm.create_model(STUDENT, pretrained=True)
        stages = list(stock.get_submodule("blocks").children())
        self.stem = nn.Sequential(stock.get_submodule("conv_stem"), stock.get_submodule("bn1"))
        self.early = nn.Sequential(*stages[:2])
        self.late = nn.ModuleList(stages[2:])
        self.stem.requires_grad_(False)
        self.early.requires_grad_(False)

    def train(self, mode: bool = True) -> "Student":
        super().train(mode)
        self.stem.eval()
        self.early.eval()
        return self

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        maps = [self.early(self.stem(standardize(pictures)))]
        for stage in self.late:
            maps.append(stage(maps[-1]))
        pooled = [each.mean((2, 3), keepdim=True) for each in maps]
        return torch.cat(pooled, dim=1).flatten(1), maps[-1]
