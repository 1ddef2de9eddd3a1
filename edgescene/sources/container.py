"""Opening a video file with FFmpeg, and finding its pictures."""

import io
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from edgescene.errors import InputError
from edgescene.sources.files import is_motion_jpeg

# FFmpeg would draw these text files as video.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
# Before version 19, PyAV refuses a video whose title is not UTF-8, unless told otherwise.
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


def demuxer(
    source: str | BinaryIO, options: dict[str, str], timeout: float | None = None
) -> InputContainer:
    opened: InputContainer = av.open(
        source, "r", container_options=options, timeout=timeout, **_ANY_TITLE
    )
    return opened


def open_container(file: BinaryIO, path: Path) -> InputContainer:
    """By content alone. FFmpeg would take some names for a URL, a pattern or another format."""
    nameless = io.FileIO(file.fileno(), closefd=False)
    # With no protocol allowed, a playlist cannot make us read other files or the network.
    options = {"protocol_whitelist": "none"}
    try:
        return demuxer(nameless, options)
    except (av.FFmpegError, OSError) as error:
        raise _not_media(path) from error


def picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    # A picture that Pillow could not read is damaged, and must not pass as a very short video.
    is_picture = container.format.name.endswith("_pipe") and not is_motion_jpeg(path)
    if is_picture or container.format.name in _TEXT_FORMATS:
        raise _not_media(path)
    cover_art = av.stream.Disposition.attached_pic
    streams = [each for each in container.streams.video if not each.disposition & cover_art]
    if not streams and container.streams.audio:
        raise InputError(f"{path}: holds only sound; give a video or a picture")
    if not streams or streams[0].codec_context is None:
        raise _not_media(path)
    return streams[0]


def _not_media(path: Path) -> InputError:
    return InputError(
        f"{path}: not a picture or video that can be read; if it was cut short, copy it again"
    )
