"""Where `--split` and `--annotate` write, and the writing."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from edgescene.errors import OutputError
from edgescene.normalize.mount import Mount
from edgescene.outputs import clips
from edgescene.outputs.movie import CONTAINERS
from edgescene.outputs.records import Record


class VideoOutputs:
    def __init__(
        self, files: Sequence[Path], split: Path | None, annotate: Path | None, mount: Mount
    ) -> None:
        """`annotate` is a video file for a single input, or else a folder.

        Raises:
            ValueError: if an input would be overwritten.
        """
        self._split, self._annotate, self._mount = split, annotate, mount
        self._inputs = {os.path.realpath(each) for each in files}
        self._stems = _distinct_stems(files)
        self._is_one_file = bool(annotate and annotate.suffix.lower() in CONTAINERS)
        if annotate and self._is_one_file and len(files) > 1:
            raise ValueError(f"{annotate}: there are several inputs; give --annotate a folder")
        if annotate and os.path.realpath(annotate) in self._inputs:
            raise ValueError(f"{annotate}: an input would be overwritten; choose another name")

    def write(self, path: Path, segments: list[Record], progress: Callable[[float], None]) -> None:
        stem = self._stems[path]
        if self._split:
            targets = [self._ready(self._split / clips.clip_name(stem, each)) for each in segments]
            clips.split(path, segments, targets, self._mount, progress)
        if self._annotate:
            target = (
                self._annotate if self._is_one_file else self._annotate / f"{stem}-labelled.mp4"
            )
            clips.annotate(path, segments, self._ready(target), self._mount, progress)

    def _ready(self, target: Path) -> Path:
        if os.path.realpath(target) in self._inputs:
            raise OutputError(f"{target}: an input would be overwritten; choose another folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target


def _distinct_stems(files: Sequence[Path]) -> dict[Path, str]:
    """Cameras use the same names on every card, so a repeated one gets a number."""
    seen: Counter[str] = Counter()
    stems: dict[Path, str] = {}
    for path in dict.fromkeys(files):
        stem = path.stem[:100]
        while seen[stem.casefold()]:
            seen[stem.casefold()] += 1
            stem = f"{stem}_{seen[stem.casefold()]}"
        seen[stem.casefold()], stems[path] = 1, stem
    return stems
