"""One video's scenes as subtitles or chapters."""

import html
import re
from collections.abc import Iterable
from typing import TextIO

from edgescene.model.prediction import Segment
from edgescene.util.escape import for_terminal

# SRT has no escapes, and players act on <b> and {\an8}. These letters look much the same.
_SRT_LOOKALIKES = str.maketrans("<>{}\\", "\u2039\u203a\uff5b\uff5d\uff3c")


def write_srt(stream: TextIO, segments: Iterable[Segment]) -> None:
    """Write SubRip subtitles."""
    for number, segment in enumerate(segments, 1):
        text = for_terminal(segment.label).translate(_SRT_LOOKALIKES)
        stream.write(f"{number}\n{_cue_times(segment).replace('.', ',')}\n{text}\n\n")


def write_vtt(stream: TextIO, segments: Iterable[Segment]) -> None:
    """Write WebVTT subtitles."""
    stream.write("WEBVTT\n\n")
    for segment in segments:
        text = html.escape(for_terminal(segment.label), quote=False)
        stream.write(f"{_cue_times(segment)}\n{text}\n\n")


def write_chapters(stream: TextIO, segments: Iterable[Segment]) -> None:
    """Write chapters as FFmpeg's metadata file."""
    stream.write(";FFMETADATA1\n")
    for segment in segments:
        title = re.sub(r"[=;#\\]", r"\\\g<0>", for_terminal(segment.label))
        start, end = round(segment.start * 1000), round(segment.end * 1000)
        stream.write(f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={title}\n")


def _cue_times(segment: Segment) -> str:
    return f"{_timecode(segment.start)} --> {_timecode(segment.end)}"


def _timecode(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
