"""The model file: a zip of the manifest, ONNX graphs and plain arrays."""

import io
import os
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgescene.core.arrays import Arrays
from edgescene.errors import ModelFileError
from edgescene.features.session import RUNTIME_VERSION
from edgescene.model.manifest import FORMAT_VERSION, Manifest, NewerFormatError
from edgescene.model.vocabulary import Names, Vocabulary

BUILTIN = Path(__file__).with_name("builtin.edgescene")
_MANIFEST, _SVM = "manifest.json", "svm.onnx"
_NAMES, _NAMES_GRAPH = "names.json", "names.onnx"
_MAX_UNPACKED, _MAX_MANIFEST = 4 * 10**9, 10**7  # bytes
_MAX_COMPRESSION = 50  # if someone has zipped it again; weights shrink by far less


class Graphs(NamedTuple):
    """One network, and the same in 8 bits for the processors on which that is faster.

    `float32` is empty if the network comes only in 8 bits.
    """

    float32: bytes
    int8: bytes | None = None

    def chosen(self, int8: bool) -> bytes:
        """Return the graph that is asked for, or else the only one."""
        return self.int8 if self.int8 is not None and (int8 or not self.float32) else self.float32


@dataclass(frozen=True)
class Archive:
    """The contents of a model file."""

    manifest: Manifest
    networks: tuple[Graphs, ...]  # in the manifest's order
    svm: bytes
    descriptors: Mapping[str, Arrays] = field(default_factory=dict)  # what each has learnt
    vocabulary: Vocabulary | None = None


def read_archive(path: Path) -> Archive:
    """Read a model file, or raise `ModelFileError` if it is missing, damaged or too new."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise ModelFileError(f"{path}: {error.strerror}; check the path of the model") from error
    try:
        with file, zipfile.ZipFile(file) as zipped:
            _check_size(zipped, os.fstat(file.fileno()).st_size)
            # A newer format may have other members, so its version is read first.
            manifest = Manifest.from_json(zipped.read(_MANIFEST))
            networks = (Graphs(*map(zipped.read, names)) for names in _network_members(manifest))
            learnt = {name: _read_arrays(zipped, f"{name}/") for name in manifest.descriptors}
            vocabulary = None
            if _NAMES in zipped.namelist():
                names = Names.from_json(zipped.read(_NAMES))
                vocabulary = Vocabulary(names, zipped.read(_NAMES_GRAPH))
            archive = Archive(manifest, tuple(networks), zipped.read(_SVM), learnt, vocabulary)
    except NewerFormatError as error:
        raise ModelFileError(
            f"{path}: the model has format {error}, newer than the {FORMAT_VERSION} that this"
            " edgescene reads; upgrade edgescene"
        ) from error
    except KeyError as error:
        raise damaged(path, f"missing: {error.args[0]}") from error
    except Exception as error:  # zipfile, its decompressors and json each raise several kinds
        raise damaged(path, str(error)) from error
    if _release(manifest.oldest_runtime) > _release(RUNTIME_VERSION):
        raise ModelFileError(
            f"{path}: the model is too new for onnxruntime {RUNTIME_VERSION} (it needs"
            f" {manifest.oldest_runtime}); upgrade onnxruntime"
        )
    return archive


def write_archive(path: Path, archive: Archive) -> None:
    """Write a model file, uncompressed: weights hardly shrink, and unpacking takes time."""
    contents = {_MANIFEST: archive.manifest.to_json().encode(), _SVM: archive.svm}
    for names, graphs in zip(_network_members(archive.manifest), archive.networks, strict=True):
        present = [graph for graph in graphs if graph is not None]
        contents.update(zip(names, present, strict=True))
    if vocabulary := archive.vocabulary:
        contents |= {_NAMES: vocabulary.names.to_json(), _NAMES_GRAPH: vocabulary.graph}
    for descriptor, arrays in archive.descriptors.items():
        for name, array in arrays.items():
            np.save(saved := io.BytesIO(), array)
            contents[f"{descriptor}/{name}.npy"] = saved.getvalue()
    with zipfile.ZipFile(path, "w") as zipped:
        for name, content in contents.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            zipped.writestr(zipfile.ZipInfo(name), content)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]


def _check_size(zipped: zipfile.ZipFile, packed: int) -> None:
    unpacked = sum(member.file_size for member in zipped.infolist())
    if unpacked > _MAX_UNPACKED:
        raise ValueError("it unpacks to more than 4 GB")
    if unpacked > max(_MAX_COMPRESSION * packed, _MAX_MANIFEST):
        raise ValueError(f"it unpacks to more than {_MAX_COMPRESSION} times its size")
    if zipped.getinfo(_MANIFEST).file_size > _MAX_MANIFEST:
        raise ValueError("its manifest is larger than 10 MB")


def _read_arrays(zipped: zipfile.ZipFile, folder: str) -> Arrays:
    names = [name for name in zipped.namelist() if name.startswith(folder) and name != folder]
    arrays = {Path(name).stem: np.load(io.BytesIO(zipped.read(name))) for name in names}
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}


def _network_members(manifest: Manifest) -> list[list[str]]:
    return [
        [f"network{number}.onnx", f"network{number}.int8.onnx"][: 2 if entry.has_int8 else 1]
        for number, entry in enumerate(manifest.networks, 1)
    ]


def damaged(path: Path, cause: str) -> ModelFileError:
    """Return the error to raise for a model file that cannot be used."""
    return ModelFileError(
        f"{path}: damaged, or not a model file ({cause}); copy or export it again"
    )
