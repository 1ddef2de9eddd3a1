"""A checkpoint in the format of the official Places365 ResNets."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import torch
from torchvision import models

from edgescene.core.arrays import Features
from edgescene.core.frame import Frame
from edgescene.errors import SettingsError
from edgescene.export.backbones.from_torch import Standardize, checked, converted
from edgescene.export.backbones.places365 import official_name
from edgescene.export.recipe import InputNormalization


def graph_of(checkpoint: Path, frames: Sequence[Frame]) -> bytes:
    """Convert a checkpoint without its last layer, checking the result on `frames`."""
    network = _load(checkpoint)
    network.fc = torch.nn.Identity()
    module = torch.nn.Sequential(Standardize(InputNormalization()), network)
    return checked(converted(module, InputNormalization().size), module, frames)


def last_layer(checkpoint: Path) -> tuple[Features, Features]:
    """Return the weights (365, width) and intercepts of a checkpoint's classifier."""
    layer = _load(checkpoint).fc
    return layer.weight.detach().numpy(), layer.bias.detach().numpy()


def _load(checkpoint: Path) -> models.ResNet:
    # The official files predate torch's zip format, and it has no safe way to read the older one.
    is_official = official_name(checkpoint) is not None
    if not (is_official or zipfile.is_zipfile(checkpoint)):
        raise SettingsError(
            f"{checkpoint}: not an official Places365 checkpoint, nor in torch's zip format, so"
            " reading it could run any code; if you trust it, load it and save it again with torch"
        )
    try:
        saved = torch.load(checkpoint, "cpu", weights_only=not is_official)["state_dict"]
        weights = {key.removeprefix("module."): value for key, value in saved.items()}
        is_deep = "layer1.0.conv3.weight" in weights
        network = (models.resnet50 if is_deep else models.resnet18)(num_classes=365)
        network.load_state_dict(weights)
    except Exception as error:  # unpickling, and a wrong shape, raise all kinds
        raise SettingsError(
            f"{checkpoint}: not a Places365 ResNet-18 or ResNet-50; download it again"
        ) from error
    return network
