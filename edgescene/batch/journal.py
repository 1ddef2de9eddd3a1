"""The finished files of a run, kept beside its output until that is whole."""

import json
import os
import threading
from pathlib import Path
from typing import Self

from edgescene.batch.job import Outcome
from edgescene.version import __version__


class Journal:
    """An entry holds only while its file, the model and the settings are unchanged.

    It is removed when the block ends without an error. With no `output` it keeps nothing.
    """

    def __init__(self, output: Path | None, identity: str) -> None:
        regular = output and (os.path.isfile(output) or not os.path.exists(output))
        self._path = output.with_name(f".{output.name}.resume") if output and regular else None
        self._identity = f"{__version__} {identity}"
        self._known: dict[str, str] = {}
        self._lock = threading.Lock()
        self.reused = 0

    def __enter__(self) -> Self:
        if self._path:
            self._file = open(
                self._path, "a+", encoding="ascii", errors="replace", opener=_never_through_a_link
            )
            self._file.seek(0)
            # A line that a kill cut short has no end.
            lines = [line.partition("\t") for line in self._file if line.endswith("]\n")]
            self._known = {key: records for key, _, records in lines}
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if self._path:
            is_empty = not self._file.tell()
            self._file.close()
            if kind is None or is_empty:
                self._path.unlink(missing_ok=True)

    def key(self, path: Path) -> str | None:
        """Take it before the file is read, so that a change meanwhile is noticed next time."""
        if not (self._path and os.path.isfile(path)):
            return None
        status = path.stat()
        # A copy can keep the size and the time of last change, but not the inode's own time.
        facts = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return json.dumps([self._identity, str(path), str(path.absolute()), *facts])

    def recall(self, key: str | None) -> Outcome | None:
        try:
            outcome = Outcome(json.loads(self._known[key or ""]))
        except (KeyError, ValueError):
            return None
        self.reused += 1
        return outcome

    def note(self, key: str | None, outcome: Outcome) -> None:
        """A file that failed is tried again next time."""
        if key and not outcome.fault:
            with self._lock:
                if not self._file.closed:
                    self._file.write(f"\n{key}\t{json.dumps(outcome.records)}\n")
                    self._file.flush()


def _never_through_a_link(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o666)
