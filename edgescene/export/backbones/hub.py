"""DINOv2, and any of timm's models, from huggingface.co."""

import difflib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import timm
import torch
import transformers

from edgescene.core.frame import Frame
from edgescene.errors import SettingsError
from edgescene.export.backbones.from_torch import Standardize, checked, converted
from edgescene.export.backbones.places365 import NAMES
from edgescene.export.recipe import InputNormalization

_DINO = re.compile(r"(?:facebook/)?(dinov2-(?:small|base|large))")


class _Tokens(torch.nn.Module):
    """The class token beside the mean patch token, as DINOv2's own linear probe takes them."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.network = transformers.AutoModel.from_pretrained(name)

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        tokens = self.network(picture).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], dim=1)


def graph_of(name: str, frames: Sequence[Frame]) -> bytes:
    """Fetch a network and convert it, checking the result on `frames`."""
    with fetching(name):
        if dino := _DINO.fullmatch(name):
            network: torch.nn.Module = _Tokens(f"facebook/{dino[1]}")
            scale = InputNormalization()
        else:
            network, scale = from_timm(name.removeprefix("timm/"))
    module = torch.nn.Sequential(Standardize(scale), network)
    return checked(converted(module, scale.size), module, frames)


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Turn a failed download into a `SettingsError`, and hide remarks on the hub's own files."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SettingsError(
            f"{name}: cannot be fetched ({cause}); check the name and the network"
        ) from error


def from_timm(name: str, keep_classes: bool = False) -> tuple[torch.nn.Module, InputNormalization]:
    """Fetch one of timm's networks, and say how it takes its input."""
    if ":" in name or not timm.is_model(name):
        known = ["builtin", "dinov2-small", *NAMES]
        close = difflib.get_close_matches(name.lower(), [*known, *timm.list_models()], 1, 0.5)
        advice = f"choose {', '.join(known)}, timm/NAME, FILE.onnx or a descriptor"
        raise SettingsError(
            f"no network is called {name!r}; {f'did you mean {close[0]!r}?' if close else advice}"
        )
    network = timm.create_model(name, pretrained=True, num_classes=None if keep_classes else 0)
    stated: Any = network.pretrained_cfg
    return network, InputNormalization(stated["input_size"][-1], stated["mean"], stated["std"])
