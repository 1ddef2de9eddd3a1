"""One video's scenes as subtitles or chapters."""

import html
import itertools
import re
from typing import TextIO

from edgescene.outputs.records import Record
from edgescene.outputs.writers import Writer
from edgescene.util.escape import for_terminal


def srt_writer(stream: TextIO) -> Writer:
    numbers = itertools.count(1)

    def write(record: Record) -> None:
        # SRT has no escapes, and players act on <b> and {\an8}. These look much the same.
        text = for_terminal(record["label"]).translate(
            str.maketrans("<>{}\\", "\u2039\u203a\uff5b\uff5d\uff3c")
        )
        print(next(numbers), _times(record).replace(".", ","), text, "", sep="\n", file=stream)

    return write


def vtt_writer(stream: TextIO) -> Writer:
    print("WEBVTT\n", file=stream)
    return lambda record: print(
        _times(record),
        html.escape(for_terminal(record["label"]), quote=False),
        "",
        sep="\n",
        file=stream,
    )


def chapters_writer(stream: TextIO) -> Writer:
    """FFmpeg's metadata file."""
    print(";FFMETADATA1", file=stream)

    def write(record: Record) -> None:
        title = re.sub(r"[=;#\\]", r"\\\g<0>", for_terminal(record["label"]))
        start, end = (round(record[key] * 1000) for key in ("start", "end"))
        print(f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={title}", file=stream)

    return write


def _times(record: Record) -> str:
    return " --> ".join(_clock(record[key]) for key in ("start", "end"))


def _clock(seconds: float) -> str:
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}"
