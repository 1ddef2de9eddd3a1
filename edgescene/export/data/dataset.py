"""Labelled pictures and videos, from a folder or from a table."""

import itertools
import logging
import math
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from edgescene.errors import InputError
from edgescene.export.data.label_folders import read_label_folders
from edgescene.export.data.label_names import Spellings
from edgescene.export.data.label_table import read_label_table
from edgescene.export.data.source import Source
from edgescene.sources.discovery import (
    PassedOver,
    find_media,
    has_image_name,
    has_media_name,
    is_still,
)
from edgescene.util.files import open_file
from edgescene.util.plural import counted

__all__ = ["Skip", "Source", "announce", "by_file", "read_dataset", "require_two_labels"]

log = logging.getLogger(__name__)

Skip = Callable[[InputError], None]


def read_dataset(
    path: Path | str, skip: Skip, video_fps: float | None = None, track: int | None = None
) -> list[Source]:
    """List the data in order of label and name. What cannot be used goes to `skip`.

    Raises:
        InputError: if it is not clear what label a picture is meant to have.
    """
    path, passed_over = Path(path), PassedOver()
    if os.path.isfile(path) and not has_media_name(path):
        listed = read_label_table(path)
        if listed and not any(os.path.exists(each.path) for each in listed):
            raise InputError(
                f"{path}: none of its files is there, such as {listed[0].path}; paths count from"
                " the table's folder"
            )
    else:
        listed = read_label_folders(path, passed_over)
    files = {
        source._replace(path=file, video_fps=video_fps, track=track)
        for source in listed
        for file in _files_in(source.path, skip, passed_over)
    }
    if passed_over:
        log.info("%s", passed_over)
    sources = _in_order(files)
    _check_labels(sources)
    usable = []
    for rows in by_file(sources):
        rows = rows if _is_picture(rows[0].path) else _within_video(rows, skip)
        _check_overlaps(rows)
        usable += rows
    videos = [source for source in usable if not _is_picture(source.path)]
    if video_fps and not any(each.video_fps for each in videos):
        log.warning("--video-fps has no effect, as it is only for videos without timestamps")
    if track and not videos:
        log.warning("--track has no effect, as there is no video")
    return _in_order(usable)


def by_file(sources: Iterable[Source]) -> list[list[Source]]:
    """Group sources by their file, so that each video is read once."""
    groups: dict[Path, list[Source]] = {}
    for source in dict.fromkeys(sources):
        groups.setdefault(source.path, []).append(source)
    return list(groups.values())


def announce(sources: Sequence[Source]) -> None:
    """Log the labels with their numbers of pictures and videos, so that a slip shows at once."""
    taught, held_out = ([each for each in sources if each.held_out == it] for it in (False, True))
    if taught:
        log.info("found %s%s", _inventory(taught), ", to teach from" if held_out else "")
    if held_out:
        log.info("found %s, to score on", _inventory(held_out))


def require_two_labels(path: Path, count: int) -> None:
    """Raise `InputError` unless there is something to tell apart."""
    if count < 2:
        raise InputError(
            f"{path}: has usable pictures for {count} label{'' if count else 's'}; give it two or"
            " more subfolders or videos, each named for the place that it shows"
        )


def _in_order(sources: Iterable[Source]) -> list[Source]:
    return sorted(sources, key=lambda source: (source.label, source))


def _files_in(path: Path, skip: Skip, passed_over: PassedOver) -> Iterator[Path]:
    for found in find_media(path, passed_over):
        try:
            if isinstance(found, InputError):
                raise found
            open_file(found).close()
        except InputError as error:
            skip(error)
        else:
            yield found


def _check_labels(sources: Sequence[Source]) -> None:
    spellings = Spellings()
    for label, path in {source.label: source.path for source in sources}.items():
        if any(unicodedata.category(character) == "Cs" for character in label):
            raise InputError(f"{path}: the name of its label is not valid UTF-8; rename it")
        try:
            spellings.check(label)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error


def _within_video(rows: list[Source], skip: Skip) -> list[Source]:
    """Open one video before the long work, and give the rows within it its raw rate, if any."""
    try:
        with rows[0].open_video(is_known=False) as video:
            # Finding the length may take a reading of the file, which a whole video does not need.
            length = math.inf if all(row.is_whole for row in rows) else video.true_length()
    except InputError as error:
        skip(error)
        return []
    for row in rows:
        if not row.fits(length):
            skip(row.beyond_the_end(length))
    return [row._replace(video_fps=video.raw_rate) for row in rows if row.fits(length)]


def _check_overlaps(rows: list[Source]) -> None:
    if not (pair := _overlap(rows)):
        return
    first, second = pair
    if first.label == second.label:
        raise InputError(f"{first.path}: is listed both to teach from and to score on; keep one")
    if _is_picture(first.path):
        raise InputError(f"{first.path}: is both {first.label!r} and {second.label!r}; keep one")
    raise InputError(
        f"{first.path}: is {first.label!r} {first.times()}, but also {second.label!r}"
        f" {second.times()}; give each row a start and an end, with no overlap"
    )


def _overlap(rows: list[Source]) -> tuple[Source, Source] | None:
    """Two rows that say different things of one moment."""
    ordered = sorted(rows, key=lambda row: row.start)
    for at, row in enumerate(ordered):
        for later in itertools.islice(ordered, at + 1, None):
            if later.start >= row.end - 1e-6:  # start + duration is not exact
                break
            if (later.label, later.held_out) != (row.label, row.held_out):
                return row, later
    return None


def _is_picture(path: Path) -> bool:
    return has_image_name(path) or is_still(path)


def _inventory(sources: Sequence[Source]) -> str:
    counts: dict[str, Counter[str]] = {}
    for source in sources:
        kind = (
            "picture" if _is_picture(source.path) else "video" if source.is_whole else "video part"
        )
        counts.setdefault(source.label, Counter())[kind] += 1
    labels = [
        f"{label} ({', '.join(counted(count, kind) for kind, count in sorted(kinds.items()))})"
        for label, kinds in counts.items()
    ]
    return f"{counted(len(labels), 'label')}: {', '.join(labels)}"
