"""Convolutions that train quickly on a CPU.

In bfloat16 torch has no fast kernels for a depthwise one's gradients, which then take two thirds
of a whole training step. A pointwise one is quicker as a matrix product.
"""

from typing import Any

import torch
from torch import nn
from torch.nn import functional


class FastConv(nn.Conv2d):
    """The same function as its base class, which it leaves inference and export to."""

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        if self.training and self.groups > 1:
            return _Convolve.apply(maps, self.weight.to(maps.dtype), self.stride[0])
        if self.training and self.kernel_size == (1, 1):
            rows = functional.linear(maps.permute(0, 2, 3, 1), self.weight.flatten(1), self.bias)
            return rows.permute(0, 3, 1, 2)
        return super().forward(maps)


def speed_up(network: nn.Module) -> None:
    """Replace each depthwise and pointwise convolution in `network`, keeping its weights."""
    for name, old in list(network.named_modules()):
        if isinstance(old, nn.Conv2d) and (old.groups > 1 or old.kernel_size == (1, 1)):
            size, channels = old.kernel_size[0], (old.in_channels, old.out_channels)
            new = FastConv(*channels, size, old.stride[0], size // 2, groups=old.groups)
            new.weight, new.bias = old.weight, old.bias
            network.set_submodule(name, new)


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, maps: torch.Tensor, weight: torch.Tensor, stride: int) -> Any:
        context.save_for_backward(maps, weight)
        context.stride = stride
        return functional.conv2d(maps, weight, None, stride, weight.shape[-1] // 2, 1, len(weight))

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> Any:
        (maps, weight), stride = context.saved_tensors, context.stride
        size, spread = weight.shape[-1], gradient
        if stride > 1:
            spread = torch.zeros_like(maps)
            spread[..., ::stride, ::stride] = gradient
        of_maps = functional.conv2d(spread, weight.flip(2, 3), None, 1, size // 2, 1, len(weight))
        padded = functional.pad(maps, [size // 2] * 4).permute(0, 2, 3, 1).contiguous()
        windows = padded.unfold(1, size, stride).unfold(2, size, stride).permute(0, 4, 5, 1, 2, 3)
        products = _sum_products(windows, gradient.permute(0, 2, 3, 1).contiguous())
        return of_maps, products.permute(2, 0, 1)[:, None], None


# Compiled once for each shape of map.
@torch.compile(dynamic=False, recompile_limit=64)  # type: ignore[call-overload]
def _sum_products(windows: torch.Tensor, gradient: torch.Tensor) -> torch.Tensor:
    """From (batch, size, size, height, width, channels) to (size, size, channels)."""
    return (windows.float() * gradient[:, None, None].float()).sum((3, 4)).sum(0)
