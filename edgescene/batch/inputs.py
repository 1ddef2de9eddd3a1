"""The paths that a user gives, as files."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import InputError
from edgescene.sources.discovery import PassedOver, find_media

STANDARD_INPUT = Path("-")
_LARGEST_FRAME = 2**24  # bytes
_JOINT = re.compile(rb"\xff\xd9\0*\xff\xd8\xff")
_LISTING = re.compile(rb"\xff\xe2..MPF\0|http://ns.adobe.com/xap/", re.DOTALL)


class Inputs(NamedTuple):
    found: list[Path | InputError]  # in order; a folder that cannot be used stands as its error
    piped: Path | None  # the copy of standard input
    passed_over: PassedOver

    @property
    def files(self) -> list[Path]:
        return [each for each in self.found if isinstance(each, Path)]

    def named(self, text: str) -> str:
        """`text` with standard input called `-`, and not by the name of its copy."""
        return text.replace(str(self.piped), str(STANDARD_INPUT)) if self.piped else text

    def file_of(self, source: str) -> Path:
        """Where to read what a record calls its `source`."""
        return self.piped if self.piped and Path(source) == STANDARD_INPUT else Path(source)


@contextmanager
def inputs_of(paths: Sequence[Path]) -> Iterator[Inputs]:
    """Standard input becomes a file for so long, since an MP4 may keep its index at the end."""
    if STANDARD_INPUT not in paths:
        others = PassedOver()
        yield Inputs([each for path in paths for each in find_media(path, others)], None, others)
        return
    with tempfile.TemporaryDirectory() as folder:
        with (piped := Path(folder, "stdin")).open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        if _is_jpeg_after_jpeg(piped):
            piped = piped.rename(piped.with_suffix(".mjpeg"))
        with inputs_of([piped if each == STANDARD_INPUT else each for each in paths]) as inputs:
            yield inputs._replace(piped=piped)


def _is_jpeg_after_jpeg(path: Path) -> bool:
    """Motion JPEG. A phone also appends pictures to a photograph, but lists them in MPF or XMP."""
    with path.open("rb") as file:
        start = file.read(_LARGEST_FRAME)
    joint = start.startswith(b"\xff\xd8") and _JOINT.search(start)
    return bool(joint and not _LISTING.search(start, 0, joint.start()))
