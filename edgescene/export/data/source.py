"""One labelled picture, or one labelled part of a video."""

import math
from pathlib import Path
from typing import NamedTuple

from edgescene.errors import InputError
from edgescene.sources.discovery import RECORDING_PREFIX
from edgescene.sources.video.reader import Video


class Source(NamedTuple):
    """A picture, or a video from `start` to `end` seconds.

    Attributes:
        held_out: it is in the valid or test part of a split data set, and so is only scored.
        video_fps: its frame rate, if it is a raw stream.
        track: the number of its video track, in place of the default one.
    """

    path: Path
    label: str
    start: float = 0.0
    end: float = math.inf
    held_out: bool = False
    video_fps: float | None = None
    track: int | None = None

    @property
    def is_whole(self) -> bool:
        """Whether it has no times."""
        return (self.start, self.end) == (0, math.inf)

    def recording(self) -> Path:
        """Return its group in a split: its file, or the folder that `record` saved it in."""
        return self.path.parent if self.path.parent.name.startswith(RECORDING_PREFIX) else self.path

    def reading(self) -> object:
        """Return all that decides which of the file's frames it gives."""
        return self.start, self.end, self.video_fps, self.track

    def open_video(self, is_known: bool = True) -> Video:
        """Open it for one thread. If it `is_known`, its warnings are not logged again."""
        return Video(self.path, self.video_fps, threads=1, track=self.track, is_known=is_known)

    def times(self) -> str:
        """Return its start and end, for a message."""
        return f"from {self.start:g} s to " + (
            f"{self.end:g} s" if self.end < math.inf else "the end"
        )

    def fits(self, length: float) -> bool:
        """Whether its times make sense in a video of so many seconds."""
        # A spreadsheet turns 1:30 into 01:30:00, which then lies far beyond the end.
        return self.start < length and not 1.5 * length + 2 < self.end < math.inf

    def beyond_the_end(self, length: float) -> InputError:
        """Return the error for times that do not fit."""
        return InputError(
            f"{self.path}: lasts {length:.1f} s, but {self.label!r} is to run {self.times()};"
            " write the times in seconds"
        )
