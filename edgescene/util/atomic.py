"""Writing output files atomically, so that they appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edgescene.errors import OutputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary file that replaces `path` if the block ends without an error.

    The draft is created on entry, so a place that cannot be written fails before the work starts.
    """
    try:
        if path.exists() and not path.is_file():
            yield path  # a pipe or a device such as /dev/null must not be replaced by a file
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".edgescene-{os.urandom(6).hex()}.part")
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def make_folder(path: Path) -> None:
    """Make a folder and those above it, or raise `OutputError`."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> OutputError:
    """Return the error to raise for a failed write."""
    is_missing = isinstance(error, FileNotFoundError) and not os.path.lexists(path.parent)
    advice = "make its folder first" if is_missing else "choose another place"
    return OutputError(f"cannot write {path}: {error.strerror or error}; {advice}")
