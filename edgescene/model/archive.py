"""The model file: a zip of the manifest and two ONNX graphs."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from edgescene.errors import ModelFileError
from edgescene.model.manifest import FORMAT_VERSION, Manifest, NewerFormatError

BUILTIN = Path(__file__).with_name("builtin.edgescene")
_MEMBERS = ("manifest.json", "network.onnx", "svm.onnx")
_LARGEST_MEMBER = 2**31  # no ONNX file can be larger


@dataclass(frozen=True)
class Archive:
    manifest: Manifest
    network: bytes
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
            manifest = Manifest.from_json(zipped.read(_MEMBERS[0]))
            return Archive(manifest, *map(zipped.read, _MEMBERS[1:]))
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
    contents = (archive.manifest.to_json().encode(), archive.network, archive.svm)
    with zipfile.ZipFile(path, "w") as zipped:
        for name, content in zip(_MEMBERS, contents, strict=True):
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            zipped.writestr(zipfile.ZipInfo(name), content)


def damaged(path: Path, cause: str) -> ModelFileError:
    return ModelFileError(
        f"{path}: damaged, or not a model file ({cause}); copy or export it again"
    )
