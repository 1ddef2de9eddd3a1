"""Opening an input file, with one wording for the ways in which that fails."""

import hashlib
import stat
from io import BufferedReader
from pathlib import Path

from edgescene.errors import InputError


def open_file(path: Path) -> BufferedReader:
    """Open a regular file that is not empty, or raise `InputError`."""
    try:
        status = path.stat()
        # Opening a pipe would wait, and looking at its start would use that up.
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path}: a folder, pipe or device; give a file")
        if not status.st_size:
            raise InputError(f"{path}: the file is empty; copy it again")
        return path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from error


def sha256_of(path: Path) -> bytes:
    """Return the SHA-256 digest of a file, or raise `InputError`."""
    with open_file(path) as file:
        return hashlib.file_digest(file, "sha256").digest()


def unreadable(path: Path, error: OSError) -> InputError:
    """Return the error to raise for a failed read."""
    return InputError(f"{path}: {error.strerror}; check the path and its permissions")
