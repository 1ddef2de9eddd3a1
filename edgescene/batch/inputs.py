"""The paths that a user gives, as files."""

import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import InputError
from edgescene.sources.discovery import PassedOver, find_media

STANDARD_INPUT = Path("-")
_URL = re.compile(r"[a-z]{3,}:/")  # a Path has lost the second slash
_LARGEST_FRAME = 2**24  # bytes
_JPEG_AFTER_JPEG = re.compile(rb"\xff\xd9\0*\xff\xd8\xff")
_MPF_OR_XMP = re.compile(rb"\xff\xe2..MPF\0|http://ns.adobe.com/xap/", re.DOTALL)


class Inputs(NamedTuple):
    """The files of a run.

    Attributes:
        found: in order. A folder that cannot be used stands as its error.
        piped: the temporary copy of standard input.
        passed_over: the folders' other entries.
    """

    found: list[Path | InputError]
    piped: Path | None
    passed_over: PassedOver

    @property
    def files(self) -> list[Path]:
        """The paths among `found`."""
        return [path for path in self.found if isinstance(path, Path)]

    def named(self, text: str) -> str:
        """Return `text` with standard input called `-`, and not by the name of its copy."""
        return text.replace(str(self.piped), str(STANDARD_INPUT)) if self.piped else text

    def file_of(self, source: str) -> Path:
        """Return where to read what a result calls its `source`."""
        return self.piped if self.piped and Path(source) == STANDARD_INPUT else Path(source)


@contextmanager
def inputs_of(paths: Sequence[Path], sorted_into: Path | None = None) -> Iterator[Inputs]:
    """Find the pictures and videos under some paths, for the length of a `with` block.

    Standard input is copied to a file, since an MP4 may keep its index at the end. Meanwhile the
    library's messages call that copy `-`. The folder that files are `sorted_into` is passed over
    where it lies within one of the paths.
    """
    with ExitStack() as opened:
        piped, others = None, PassedOver()
        if STANDARD_INPUT in paths:
            piped = _copy_standard_input(Path(opened.enter_context(tempfile.TemporaryDirectory())))
            paths = [piped if path == STANDARD_INPUT else path for path in paths]
        found = [file for path in paths for file in _found_in(path, sorted_into, others)]
        inputs = Inputs(found, piped, others)

        def rename(record: logging.LogRecord) -> bool:
            record.msg, record.args = inputs.named(record.getMessage()), ()
            return True

        for handler in logging.getLogger("edgescene").handlers:
            handler.addFilter(rename)
            opened.callback(handler.removeFilter, rename)
        yield inputs


def _found_in(path: Path, sorted_into: Path | None, others: PassedOver) -> list[Path | InputError]:
    if _URL.match(str(path)) and not os.path.lexists(path):  # not repeated: it may hold a password
        return [
            InputError("a URL is no file; download it, or watch it with `edgescene run --source`")
        ]
    found = find_media(path, others)
    if sorted_into is None or path.resolve() not in sorted_into.resolve().parents:
        return found
    inside = path / sorted_into.resolve().relative_to(path.resolve())
    kept = [file for file in found if not (isinstance(file, Path) and inside in file.parents)]
    others += PassedOver({"in the folder of --sort": len(found) - len(kept)})
    return kept


def _copy_standard_input(folder: Path) -> Path:
    with (path := folder / "stdin").open("w+b") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
        file.seek(0)
        start = file.read(_LARGEST_FRAME)
    # Motion JPEG is known by its name. A phone also appends pictures to a JPEG, but lists them.
    joint = start.startswith(b"\xff\xd8") and _JPEG_AFTER_JPEG.search(start)
    is_video = joint and not _MPF_OR_XMP.search(start, 0, joint.start())
    return path.rename(path.with_suffix(".mjpeg")) if is_video else path
