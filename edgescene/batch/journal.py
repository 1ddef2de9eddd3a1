"""Resuming a run: the finished files' results are kept beside the output until that is whole."""

import json
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import astuple
from pathlib import Path
from typing import Self

from edgescene.batch.job import Job, Outcome, Outcomes
from edgescene.model.prediction import Guess, Segment
from edgescene.outputs.results import PictureResult, Result, VideoResult


class Journal:
    """A hidden file with a line for each finished input, as a context manager.

    An entry holds only while its input and the job are unchanged. The file is removed when the
    block ends without an error. Where `output` is None, a pipe or a device, nothing is kept.

    Attributes:
        reused: how many inputs an earlier run had finished.
    """

    def __init__(self, output: Path | None, job: Job) -> None:
        regular = output and (os.path.isfile(output) or not os.path.exists(output))
        self._path = output.with_name(f".{output.name}.resume") if output and regular else None
        self._identity = self._path and job.identity()
        self._entries: dict[str | None, str] = {}
        self._keys: dict[Path, str | None] = {}  # of the inputs that are not in the file yet
        self._lock = threading.Lock()
        self.reused = 0

    def __enter__(self) -> Self:
        if self._path:
            self._file = open(
                self._path, "a+", encoding="ascii", errors="replace", opener=_never_through_a_link
            )
            self._file.seek(0)
            self._entries = dict(line.partition("\t")[::2] for line in self._file)
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if self._path:
            is_empty = not self._file.tell()
            self._file.close()
            if kind is None or is_empty:
                self._path.unlink(missing_ok=True)

    def resume(self, files: Sequence[Path], run: Callable[[list[Path]], Outcomes]) -> Outcomes:
        """Yield an outcome for each file, in order, with only the unfinished ones from `run`."""
        # Keys are taken before any file is read, so that a change meanwhile is noticed next time.
        self._keys = {path: self._key(path) for path in files}
        known = {path: _decode(self._entries.get(key)) for path, key in self._keys.items()}
        unfinished = [path for path in files if not known[path]]
        self.reused = len(files) - len(unfinished)
        with closing(run(unfinished)) as fresh:
            for path in files:
                yield Outcome(known[path]) if known[path] else self.put(path, next(fresh))

    def put(self, path: Path, outcome: Outcome) -> Outcome:
        """Keep an outcome, once, and return it. A file that failed is tried again next time."""
        with self._lock:
            if (key := self._keys.pop(path, None)) and not (outcome.error or self._file.closed):
                self._file.write(f"\n{key}\t{json.dumps(outcome.result, default=astuple)}\n")
                self._file.flush()
        return outcome

    def _key(self, path: Path) -> str | None:
        if not (self._path and os.path.isfile(path)):
            return None
        status = path.stat()
        # A copy can keep the size and the time of last change, but not the inode's own time.
        facts = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return json.dumps([self._identity, str(path), str(path.absolute()), *facts])


def _decode(entry: str | None) -> Result | None:
    try:
        fields = json.loads(entry) if entry else None
    except ValueError:
        return None  # a kill cut the line short
    match fields:
        case [source, label, confidence, setting, roll, top]:
            guesses = [Guess(*guess) for guess in top]
            return PictureResult(source, label, confidence, setting, roll, guesses)
        case [source, segments, length]:
            return VideoResult(source, [Segment(*segment) for segment in segments], length)
    return None


def _never_through_a_link(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o666)
