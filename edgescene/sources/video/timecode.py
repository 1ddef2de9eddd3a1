"""SMPTE timecode, by which editors name a video's frames."""

import re
from typing import NamedTuple, Self

from av.container import InputContainer


class Timecode(NamedTuple):
    """A frame's number since 00:00:00:00.

    Attributes:
        rate: frames in a second of timecode, which is 30 at 29.97 frames a second.
        drops: whether some numbers are left out each minute, to keep up with the clock.

    >>> start = Timecode.parse("00:00:59;29", 30)
    >>> start.frame, str(start.plus(1))
    (1799, '00:01:00;02')
    """

    frame: int
    rate: int
    drops: bool = False

    @classmethod
    def parse(cls, text: str, rate: int) -> Self | None:
        """Read it as FFmpeg writes it, with `;` before the frames if it drops some."""
        if not (found := re.fullmatch(r"(\d+):(\d\d):(\d\d)([:;.])(\d+)", text)):
            return None
        drops = found[4] != ":" and rate % 30 == 0
        minutes = int(found[1]) * 60 + int(found[2])
        dropped = drops * (rate // 15) * (minutes - minutes // 10)
        return cls((minutes * 60 + int(found[3])) * rate + int(found[5]) - dropped, rate, drops)

    def plus(self, frames: int) -> Self:
        """Return the timecode so many frames later."""
        return self._replace(frame=self.frame + frames)

    def __str__(self) -> str:
        each = self.drops * (self.rate // 15)  # numbers dropped in nine minutes out of ten
        tens, rest = divmod(self.frame, 600 * self.rate - 9 * each)
        dropped = each * (9 * tens + max(rest - each, 0) // (60 * self.rate - each))
        seconds, frames = divmod(self.frame + dropped, self.rate)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if self.drops else ':'}{frames:02}"


def timecode_rate(fps: float) -> int:
    """Return the frames in a second of timecode, for a video of this rate."""
    return max(round(fps), 1)


def first_timecode(container: InputContainer, fps: float) -> Timecode:
    """Return the timecode of a video's first frame, which is 0 if it states none."""
    # A MOV has it on the picture or on a track of its own, and an MXF or MKV on the whole.
    tags = [*(stream.metadata for stream in container.streams), container.metadata]
    texts = (text for each in tags for key, text in each.items() if key.lower() == "timecode")
    found = (Timecode.parse(text, timecode_rate(fps)) for text in texts)
    return next(filter(None, found), Timecode(0, timecode_rate(fps)))
