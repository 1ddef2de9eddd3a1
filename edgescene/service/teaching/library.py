"""The pictures in a teach folder. Every change is a set of moves, and so can be undone."""

import os
import shutil
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import InputError, OutputError
from edgescene.overwrite import Guard
from edgescene.service.teaching.folder import (
    OWN,
    UNSURE,
    label_for,
    labels_in,
    picture_at,
    pictures_in,
)
from edgescene.util.atomic import cannot_write, make_folder, replacing
from edgescene.util.plural import counted

_UNDO_STEPS = 20
_RESCAN = 5.0  # seconds, after which files that were copied in by hand appear

Sizes = dict[str, int]  # in bytes, by the picture's path from the folder


class Change(NamedTuple):
    """What was done, in words and as the moves from one path to another."""

    text: str
    moves: list[tuple[Path, Path]]
    is_correction: bool = False


class Library:
    """The labels' pictures and the unsure ones. Threads may share it."""

    def __init__(self, folder: Path, megabytes: float) -> None:
        make_folder(folder / OWN)
        self.folder, self.limit = folder.resolve(), megabytes * 1e6
        self._trash, self._lock = self.folder / OWN / "trash", threading.RLock()
        self._changes: deque[Change] = deque(maxlen=_UNDO_STEPS)
        self._scanned: tuple[float, dict[str, Sizes]] | None = None

    @property
    def last_change(self) -> Change | None:
        """What `undo` would take back."""
        with self._lock:
            return self._changes[-1] if self._changes else None

    def pictures(self) -> dict[str, Sizes]:
        """Return each label's pictures, and under `UNSURE` those that have none."""
        with self._lock:
            if not self._scanned or time.monotonic() - self._scanned[0] > _RESCAN:
                make_folder(self.folder / OWN)  # someone may have deleted it all, to start again
                labels = *labels_in(self.folder), UNSURE
                found = {label: dict(pictures_in(self.folder, label)) for label in labels}
                self._scanned = time.monotonic(), found
            return self._scanned[1]

    def labelled(self) -> dict[str, Sizes]:
        """Return the pictures of the labels alone."""
        return {label: sizes for label, sizes in self.pictures().items() if label != UNSURE}

    def used(self) -> int:
        """Return the bytes that the pictures take."""
        return sum(sum(sizes.values()) for sizes in self.pictures().values())

    def check_room(self) -> None:
        """Raise `OutputError` if the pictures have reached the limit."""
        self._scanned = None
        if self.used() >= self.limit:
            raise OutputError(
                f"the pictures fill their {self.limit / 1e6:g} MB; delete some, or raise"
                " teach-limit"
            )

    def correct(self, typed: str, jpegs: dict[str, bytes]) -> None:
        """Keep frames under a label. Any that are here already move there."""
        with self._lock:
            label, moves, trash = label_for(self.folder, typed), [], self._in_trash()
            for name, jpeg in jpegs.items():
                paths = (self.folder / each / name for each in self.pictures())
                source, target = next(filter(Path.exists, paths), None), self.folder / label / name
                if source is None:
                    self.check_room()
                    self._write(source := trash / name, jpeg)
                moves += [(source, target)] if source != target else []
            self._do(Change(f"Saved as “{label}”", moves, is_correction=True))

    def keep_unsure(self, name: str, jpeg: bytes, in_place_of: list[str]) -> None:
        """Keep a frame that has no label, and drop others of those for good."""
        with self._lock:
            for old in in_place_of:
                (self.folder / old).unlink(missing_ok=True)
                self._prune((self.folder / old).parent)
            self.check_room()
            self._write(self.folder / UNSURE / name, jpeg)

    def recorded(self, recording: Path, count: int) -> None:
        """Note a folder that `record` has filled, so that it can be undone too."""
        with self._lock:
            text = f"Recorded {counted(count, 'picture')} of “{recording.parent.name}”"
            self._changes.append(Change(text, [(self._in_trash() / recording.name, recording)]))
            self._scanned = None

    def move(self, names: list[str], typed: str) -> None:
        """Give pictures a label. They keep their recording's folder."""
        with self._lock:
            label, paths = label_for(self.folder, typed), self._paths(names)
            moves = [
                (it, Path(self.folder, label, *it.relative_to(self.folder).parts[1:]))
                for it in paths
            ]
            moves = [(source, target) for source, target in moves if source != target]
            self._do(Change(f"Moved {counted(len(moves), 'picture')} to “{label}”", moves))

    def delete(self, names: list[str]) -> None:
        """Move pictures to the trash, which keeps the last few deletions."""
        with self._lock:
            paths, trash = self._paths(names), self._in_trash()
            moves = [(path, trash / path.relative_to(self.folder)) for path in paths]
            self._do(Change(f"Deleted {counted(len(moves), 'picture')}", moves))

    def rename(self, old: str, typed: str) -> None:
        """Rename a label, or join it to one that has the name."""
        with self._lock:
            if old not in labels_in(self.folder):
                raise InputError(f"there is no label {old!r}")
            if (new := label_for(self.folder, typed, old)) != old:
                entries = sorted((self.folder / old).iterdir())
                moves = [(entry, self.folder / new / entry.name) for entry in entries]
                self._do(Change(f"Renamed “{old}” to “{new}”", moves))

    def undo(self) -> Change:
        """Take back the last change, and return it."""
        with self._lock:
            if not self._changes:
                raise InputError("there is nothing to undo")
            change = self._changes.pop()
            for source, target in reversed(change.moves):
                if target.exists():
                    self._move(target, source)
            return change

    def _paths(self, names: list[str]) -> list[Path]:
        return list(dict.fromkeys(picture_at(self.folder, name) for name in names))

    def _do(self, change: Change) -> None:
        done: list[tuple[Path, Path]] = []
        try:
            for source, target in change.moves:
                done.append((source, self._move(source, target)))
        finally:
            if done:
                self._changes.append(change._replace(moves=done))

    def _move(self, source: Path, target: Path) -> Path:
        self._scanned = None
        make_folder(target.parent)
        try:
            target = source.rename(Guard().free_name(target))
        except OSError as error:
            raise cannot_write(target, error) from error
        self._prune(source.parent)
        return target

    def _write(self, path: Path, jpeg: bytes) -> None:
        self._scanned = None
        make_folder(path.parent)
        with replacing(path) as draft:
            draft.write_bytes(jpeg)

    def _in_trash(self) -> Path:
        """A new folder's path. The oldest ones go, as no undo reaches them any more."""
        for old in sorted(self._trash.glob("*"), key=os.path.getmtime)[:-_UNDO_STEPS]:
            shutil.rmtree(old, ignore_errors=True)
        return self._trash / str(time.time_ns())

    def _prune(self, folder: Path) -> None:
        """`export` would report an empty folder."""
        with suppress(OSError):
            while folder not in (self.folder, self._trash):
                folder.rmdir()
                folder = folder.parent
