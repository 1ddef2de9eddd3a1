"""From the names in `--features` to networks."""

import contextlib
import dataclasses
import difflib
import logging
import os
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from edgescene.core.frame import Frame
from edgescene.errors import InputError, SettingsError, needing_extra
from edgescene.export.backbones import places365
from edgescene.export.backbones.user_onnx import adapted
from edgescene.export.data.dataset import Source, by_file
from edgescene.export.data.extraction import Progress
from edgescene.export.data.frames import frames_of
from edgescene.export.recipe import NETWORK_FILES, OBJECT_BANK, Recipe
from edgescene.features.descriptors import NAMES
from edgescene.features.network import Network
from edgescene.model.archive import BUILTIN, Archive, Graphs, read_archive
from edgescene.model.manifest import NetworkEntry, Preprocessing
from edgescene.util import cache
from edgescene.util.files import open_file

log = logging.getLogger(__name__)

SIGLIP = "siglip"
_DINO = [f"dinov2-{size}" for size in ("small", "base", "large")]
_NAMES = ["builtin", SIGLIP, OBJECT_BANK, *_DINO, *places365.NAMES, *NAMES]


class Backbone(NamedTuple):
    """A network as a model file holds it."""

    entry: NetworkEntry
    graphs: Graphs


def networks_for(recipe: Recipe, sources: Sequence[Source], progress: Progress) -> list[Backbone]:
    """Prepare a recipe's networks, and in any case the built-in one, which estimates roll."""
    for name in recipe.networks:
        _check_name(name)
    if recipe.onnx and not any(name.endswith(".onnx") for name in recipe.networks):
        log.warning("[onnx] is not used, as no .onnx file is among the features")
    chosen = []
    for name in recipe.networks:
        progress(f"Preparing {name}", 0)
        chosen.append(_network(name, recipe, sources))
    if "builtin" not in recipe.networks:
        entry, graphs = _builtin()
        chosen.append(Backbone(dataclasses.replace(entry, gives_features=False), graphs))
    return chosen


def own_labels_model(recipe: Recipe, progress: Progress) -> Archive:
    """Return a Places-CNN with the 365 labels that it was trained on."""
    name, *others = recipe.names
    if others or not places365.is_named(name):
        raise SettingsError(
            "there is nothing to learn from; give --data FOLDER, or name the labels with --labels"
        )
    if recipe.int8:
        raise SettingsError("--int8 needs pictures to quantize with; give --data FOLDER")
    for_teaching = "kernel", "c", "copies", "seed", "mount", "settings", "video_fps", "track"
    if unused := recipe.changed(*for_teaching):
        raise SettingsError(
            f"{unused[0]} has no effect on a network's own labels; leave it out, or give --data"
        )
    entries, graphs = zip(*networks_for(recipe, [], progress), strict=True)
    weights, intercepts = with_torch("resnet").last_layer(places365.checkpoint(name))
    return places365.archive(name, entries, graphs, weights, intercepts, recipe.normalize)


def _check_name(name: str) -> None:
    """Refuse a mistyped name before torch is asked for."""
    if name.endswith(NETWORK_FILES):
        open_file(Path(name)).close()
    elif not (name in _NAMES or name.startswith(("timm/", "facebook/dinov2-"))):
        close = difflib.get_close_matches(name.lower(), _NAMES, 1, 0.7)
        if os.path.isfile(name) or name.endswith(".py"):
            raise SettingsError(
                f"{name}: only an .onnx file or a Places365 .pth.tar can give features; save your"
                " network as ONNX, or install your code as a plug-in"
            )
        if "," in name:
            raise SettingsError(f"no features are called {name!r}; join several with +")
        advice = (
            "choose builtin, siglip, dinov2-small, timm/NAME, FILE.onnx or another name in --help"
        )
        raise SettingsError(
            f"no features are called {name!r}; {f'did you mean {close[0]!r}?' if close else advice}"
        )


def _network(name: str, recipe: Recipe, sources: Sequence[Source]) -> Backbone:
    if name == "builtin":
        return _builtin()
    if name == SIGLIP:
        return _siglip()
    if name.endswith(".onnx"):
        return _backbone(Path(name).name, "the user's own file", adapted(Path(name), recipe.onnx))
    if places365.is_named(name):
        file = places365.checkpoint(name)
        origin = places365.origin(file)
        graph = _converted(origin, lambda: with_torch("resnet").graph_of(file, _frames(sources)))
        return _backbone(Path(name).name, origin, graph, places365.CROP)
    if name == OBJECT_BANK:
        graph = _converted(name, lambda: with_torch("object_bank").graph_of(_frames(sources)))
        return _backbone(name, "object maps of timm's MobileNetV4, from huggingface.co", graph)
    graph = _converted(name, lambda: with_torch("hub").graph_of(name, _frames(sources)))
    return _backbone(name, f"{name}, from huggingface.co", graph)


def _builtin() -> Backbone:
    archive = read_archive(BUILTIN)
    return Backbone(archive.manifest.networks[0], archive.networks[0])


def _siglip() -> Backbone:
    """In 8 bits alone: the float graph is four times as large, and hardly more accurate."""
    graph = _converted(SIGLIP, lambda: with_torch("siglip").int8_graph())
    entry = _backbone(SIGLIP, "SigLIP base (Apache-2.0), from huggingface.co", graph).entry
    entry = dataclasses.replace(entry, has_int8=True, int8_reduced_range=True)
    return Backbone(entry, Graphs(b"", graph))


def _backbone(name: str, origin: str, graph: bytes, crop: float = 1.0) -> Backbone:
    preprocessing = Preprocessing(Network(graph).size, crop)
    return Backbone(NetworkEntry(name, origin, preprocessing), Graphs(graph))


def _converted(identity: str, convert: Callable[[], bytes]) -> bytes:
    key = cache.key_of("graph", identity)
    if (saved := cache.get(key)) is None:
        cache.put(key, saved := convert())
    return saved


def with_torch(
    module: str, purpose: str = "a network from a model hub or a checkpoint"
) -> ModuleType:
    """Import one of this package's modules that need torch, or say how to install it."""
    with needing_extra(purpose, "torch"):
        return import_module(f"edgescene.export.backbones.{module}")


def _frames(sources: Sequence[Source]) -> list[Frame]:
    """A few of the user's own pictures, to check a conversion on."""
    frames = []
    firsts = [min(rows, key=lambda row: row.start) for rows in by_file(sources)]
    for source in firsts[:: len(firsts) // 3 + 1]:
        with contextlib.suppress(InputError, StopIteration):  # reported when it is described
            frames.append(next(frames_of(source)))
    return frames
