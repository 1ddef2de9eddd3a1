"""The official Places-CNNs (B. Zhou et al., CC BY): their files, and their own labels."""

import http.client
import os
import shutil
import urllib.error
import urllib.request
from pathlib import Path

from edgescene.core.arrays import Features
from edgescene.errors import SettingsError
from edgescene.export.onnx_io.builder import (
    OLDEST_RUNTIME,
    classifier_model,
    finished,
)
from edgescene.model.archive import Archive, Graphs
from edgescene.model.manifest import Manifest, NetworkEntry
from edgescene.model.prediction import Setting
from edgescene.util.atomic import replacing
from edgescene.util.cache import cache_folder
from edgescene.util.files import sha256_of
from edgescene.util.text_files import read_text

CROP = 224 / 256
NAMES = {f"places365-resnet{depth}": f"resnet{depth}_places365.pth.tar" for depth in (18, 50)}
_LABELS = "IO_places365.txt"
_MODELS = "http://places2.csail.mit.edu/models_places365"
_REPOSITORY = "https://raw.githubusercontent.com/CSAILVision/places365/06218620d593de09ac4f9f39b72ea0d175990a24"
# The folder on the web that has each file, and its SHA-256.
FILES = {
    "resnet18_places365.pth.tar": (
        _MODELS,
        "2f4759217d470da2b803f8f66cd4488a066406b555a5fb95ee9a4663f9f05588",
    ),
    "resnet50_places365.pth.tar": (
        _MODELS,
        "46529c86902bd0cfb0ea562a30b2850c28d2620d96282b3db9c318e1d774f6c5",
    ),
    _LABELS: (_REPOSITORY, "0a65ceb7264413a15bb069a87be7ecf9ebb572a6803d48de2827a1d25fe287ba"),
}
_VOTERS = 10  # as in the authors' demonstration


def is_named(name: str) -> bool:
    """Say whether a name in `--features` means a Places-CNN."""
    return name in NAMES or name.endswith(".pth.tar")


def checkpoint(name: str) -> Path:
    """Return the file of a Places-CNN, downloading an official one if need be."""
    return _downloaded(NAMES[name]) if name in NAMES else Path(name)


def official_name(file: Path) -> str | None:
    """Return the name of the official file that has the same content, if there is one."""
    return {digest: name for name, (_, digest) in FILES.items()}.get(sha256_of(file).hex())


def origin(file: Path) -> str:
    """Say where a checkpoint comes from, for a manifest."""
    if name := official_name(file):
        return f"{name}, the official Places-CNN of B. Zhou et al., CC BY"
    return f"a checkpoint in the format of the Places-CNNs, with SHA-256 {sha256_of(file).hex()}"


def archive(
    name: str,
    entries: tuple[NetworkEntry, ...],
    graphs: tuple[Graphs, ...],
    weights: Features,
    intercepts: Features,
    normalize: str,
) -> Archive:
    """Return a model that answers with the network's own last layer and labels."""
    beside = Path(name).with_name(_LABELS)
    settings = read_settings(
        beside if name not in NAMES and beside.exists() else _downloaded(_LABELS)
    )
    manifest = Manifest(
        labels=tuple(settings),
        settings=settings,
        setting_votes=_VOTERS,
        networks=entries,
        normalize=normalize,
        blank_is_unknown=True,
        classifier="the network's own last layer, not calibrated",
        accuracy=None,
        oldest_runtime=OLDEST_RUNTIME,
    )
    return Archive(manifest, graphs, _softmax_graph(weights, intercepts))


def read_settings(path: Path) -> dict[str, Setting]:
    """Read IO_places365.txt. A line is like `/a/apartment_building/outdoor 2`; 1 is indoor."""
    rows = [line.split() for line in read_text(path).splitlines() if line.strip()]
    settings: dict[str, Setting] = {
        row[0][3:]: "indoor" if row[-1] == "1" else "outdoor" for row in rows
    }
    if len(settings) != 365:
        raise SettingsError(f"{path}: has {len(settings)} labels and not 365; download it again")
    return settings


def _softmax_graph(weights: Features, intercepts: Features) -> bytes:
    model, add = classifier_model(weights.shape[1])
    scores = add("Gemm", add("ReduceMean", "features", [0]), weights, intercepts, transB=1)
    probabilities = add("Softmax", scores, axis=1)
    add.outputs(probabilities=(probabilities, len(weights)), novelty_score=(add.zero(), 1))
    return finished(model)


def _downloaded(name: str) -> Path:
    folder, digest = FILES[name]
    url, path = f"{os.environ.get('EDGESCENE_PLACES_MIRROR', folder)}/{name}", cache_folder() / name
    if path.exists() and path.stat().st_size and sha256_of(path).hex() == digest:
        return path
    advice = f"fetch it yourself, and put it in {path.parent}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with urllib.request.urlopen(url, timeout=30) as response, replacing(path) as draft:
            with draft.open("wb") as file:
                shutil.copyfileobj(response, file)
            if not draft.stat().st_size or sha256_of(draft).hex() != digest:
                raise SettingsError(
                    f"{url}: what arrived is not the official file, by its SHA-256; {advice}"
                )
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError):
            error.close()  # it holds the connection
        raise SettingsError(f"{url}: cannot be downloaded ({error}); {advice}") from error
    return path
