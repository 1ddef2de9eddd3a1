"""The paths that a user gives, as files."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import InputError
from edgescene.sources.files import find_media, is_still

STANDARD_INPUT = Path("-")


class Inputs(NamedTuple):
    found: list[Path | InputError]  # in order; a folder that cannot be used stands as its error
    piped: Path | None  # the copy of standard input

    @property
    def files(self) -> list[Path]:
        return [each for each in self.found if isinstance(each, Path)]


@contextmanager
def inputs_of(paths: Sequence[Path], video_fps: float | None) -> Iterator[Inputs]:
    """Standard input becomes a file for so long, since an MP4 may keep its index at the end."""
    if STANDARD_INPUT not in paths:
        yield Inputs([each for path in paths for each in find_media(path)], None)
        return
    with tempfile.TemporaryDirectory() as folder:
        with (piped := Path(folder, "stdin")).open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        # Motion JPEG begins just as a photograph does, so only a frame rate tells them apart.
        if video_fps and is_still(piped):
            piped = piped.rename(piped.with_suffix(".mjpeg"))
        with inputs_of(
            [piped if each == STANDARD_INPUT else each for each in paths], None
        ) as inputs:
            yield inputs._replace(piped=piped)
