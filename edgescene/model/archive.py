"""The model file: a zip of the manifest and ONNX graphs."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import ModelFileError
from edgescene.model.manifest import FORMAT_VERSION, Manifest, NewerFormatError

BUILTIN = Path(__file__).with_name("builtin.edgescene")
_MANIFEST, _SVM = "manifest.json", "svm.onnx"
_LARGEST_MEMBER = 2**31  # no ONNX file can be larger


class Graphs(NamedTuple):
    """One network, and the same in 8 bits for the processors on which that is faster."""

    float32: bytes
    int8: bytes | None = None


@dataclass(frozen=True)
class Archive:
    manifest: Manifest
    networks: tuple[Graphs, ...]  # in the manifest's order
    svm: bytes


def read_archive(path: Path) -> Archive:
    try:
        file = path.open("rb")
    except OSError as error:
        raise ModelFileError(f"{path}: {error.strerror}; check the path of the model") from error
    try:
        with file, zipfile.ZipFile(file) as zipped:
            if any(member.file_size > _LARGEST_MEMBER for member in zipped.infolist()):
                raise ValueError("a part is larger than 2 GB")
            # A newer format may have other members, so its version is read first.
            manifest = Manifest.from_json(zipped.read(_MANIFEST))
            networks = (Graphs(*map(zipped.read, names)) for names in _network_members(manifest))
            return Archive(manifest, tuple(networks), zipped.read(_SVM))
    except NewerFormatError as error:
        raise ModelFileError(
            f"{path}: the model has format {error}, newer than the {FORMAT_VERSION} that this"
            " edgescene reads; upgrade edgescene"
        ) from error
    except KeyError as error:
        raise damaged(path, f"missing: {error.args[0]}") from error
    except Exception as error:  # zipfile, its decompressors and json each raise several kinds
        raise damaged(path, str(error)) from error


def write_archive(path: Path, archive: Archive) -> None:
    """Uncompressed, since weights hardly shrink and unpacking would slow every start."""
    contents = {_MANIFEST: archive.manifest.to_json().encode(), _SVM: archive.svm}
    for names, graphs in zip(_network_members(archive.manifest), archive.networks, strict=True):
        contents.update(zip(names, filter(None, graphs), strict=True))
    with zipfile.ZipFile(path, "w") as zipped:
        for name, content in contents.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            zipped.writestr(zipfile.ZipInfo(name), content)


def _network_members(manifest: Manifest) -> list[list[str]]:
    return [
        [f"network{number}.onnx", f"network{number}.int8.onnx"][: 2 if entry.has_int8 else 1]
        for number, entry in enumerate(manifest.networks, 1)
    ]


def damaged(path: Path, cause: str) -> ModelFileError:
    return ModelFileError(
        f"{path}: damaged, or not a model file ({cause}); copy or export it again"
    )
