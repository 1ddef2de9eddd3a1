"""Pictures and videos in a folder for each label, as hard links or copies."""

import filecmp
import os
import re
import shutil
from pathlib import Path

from edgescene.overwrite import numbered_names
from edgescene.util.atomic import cannot_write, make_folder, replacing

# What some file system refuses, and the dots that would hide a folder or lead out of it.
_UNFIT = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')
_LONGEST_NAME = 200  # bytes


def folder_name(label: str) -> str:
    """Return a label as the name of one folder, changed as little as can be.

    >>> folder_name("living room"), folder_name("../up")
    ('living room', '_._up')
    """
    return _UNFIT.sub("_", label.encode()[:_LONGEST_NAME].decode(errors="ignore"))


def place(path: Path, folder: Path) -> None:
    """Make sure that `folder` holds this file. If another has its name, it gets a number.

    Raises:
        OutputError: if it can be neither linked nor copied.
    """
    make_folder(folder)
    try:
        for target in numbered_names(folder / path.name):
            if not os.path.lexists(target):
                return _link_or_copy(path, target)
            if os.path.isfile(target) and _is_same(path, target):
                return
    except OSError as error:
        raise cannot_write(folder / path.name, error) from error


def _is_same(first: Path, second: Path) -> bool:
    return first.samefile(second) or filecmp.cmp(first, second, shallow=False)


def _link_or_copy(path: Path, target: Path) -> None:
    """Not a symbolic link, which would be empty once the user has deleted the original."""
    try:
        target.hardlink_to(path.resolve())
    except FileExistsError:
        raise
    except OSError:  # another disk, or a file system without links
        status = path.stat()
        with replacing(target) as draft:
            shutil.copyfile(path, draft)
            os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
