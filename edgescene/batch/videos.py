"""Where `--split` and `--annotate` write, and the writing."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from edgescene.batch.job import Job, Progress
from edgescene.errors import SettingsError
from edgescene.outputs import clips
from edgescene.outputs.results import VideoResult
from edgescene.outputs.video_writer import CONTAINERS
from edgescene.overwrite import Guard
from edgescene.sources.discovery import has_media_name
from edgescene.util.atomic import make_folder

log = logging.getLogger(__name__)


class VideoOutputs:
    """Clips and labelled copies. In a folder, one whose name is taken gets a number.

    Args:
        annotate: a video file for a single input, or else a folder.

    Raises:
        SettingsError: if either cannot be used.
    """

    def __init__(
        self, videos: Sequence[Path], split: Path | None, annotate: Path | None, guard: Guard
    ) -> None:
        self._split, self._annotate, self._guard = split, annotate, guard
        self._stems = _distinct_stems(videos)
        is_file = annotate and has_media_name(annotate) and not os.path.isdir(annotate)
        self._copy = annotate if is_file else None
        for folder in filter(None, [split, None if self._copy else annotate]):
            if (os.path.lexists(folder) or has_media_name(folder)) and not os.path.isdir(folder):
                raise SettingsError(f"{folder}: a file's name; give a folder for the new videos")
        if self._copy:
            guard.check(self._copy)
            if self._copy.suffix.lower() not in CONTAINERS:
                raise SettingsError(f"{annotate}: the name must end in {', '.join(CONTAINERS)}")
            if len(videos) > 1:
                raise SettingsError(
                    f"{annotate}: there are several videos; give --annotate a folder"
                )

    def write(self, job: Job, path: Path, result: VideoResult, progress: Progress) -> None:
        """Write the clips and the labelled copy of the video at `path`."""
        stem, segments = self._stems[path], result.segments
        if self._split:
            names = [clips.clip_name(stem, segment) for segment in segments]
            with job.reopen(path, segments) as video:
                clips.split(
                    video, segments, self._free_paths(self._split, names), job.mount, progress
                )
        if self._annotate:
            if self._copy:
                make_folder(self._copy.parent)
            target = self._copy or self._free_paths(self._annotate, [f"{stem}-labelled.mp4"])[0]
            with job.reopen(path, segments) as video:
                clips.annotate(video, segments, target, job.mount, progress)

    def _free_paths(self, folder: Path, names: list[str]) -> list[Path]:
        make_folder(folder)
        targets = [self._guard.free_name(folder / name) for name in names]
        if renamed := [
            path for path, name in zip(targets, names, strict=True) if path.name != name
        ]:
            log.warning(
                "%s%s: numbered, as the name was taken; --overwrite replaces earlier files",
                renamed[0],
                f" and {len(renamed) - 1} more" if renamed[1:] else "",
            )
        return targets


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
