"""Opening a video file with FFmpeg, and finding its pictures."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import av
from av.container import InputContainer

from edgescene.errors import InputError
from edgescene.sources.discovery import is_motion_jpeg
from edgescene.sources.video.mpegts import Part

Stream = TypeVar("Stream", bound=av.stream.Stream)

# FFmpeg would draw these text files as video.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
# Before version 19, PyAV refuses a video whose title is not UTF-8, unless told otherwise.
_PYAV_MAJOR = int(av.__version__.partition(".")[0])
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if _PYAV_MAJOR < 19 else {}


def demuxer(
    source: Any, options: dict[str, str], timeout: float | None = None, **arguments: Any
) -> InputContainer:
    """Open a URL or a file object for reading. `arguments` are those of `av.open`."""
    opened: InputContainer = av.open(
        source, "r", container_options=options, timeout=timeout, **_ANY_TITLE, **arguments
    )
    return opened


def open_container(file: BinaryIO | Part, path: Path) -> InputContainer:
    """Open a video, or one part of a transport stream. `path` serves only for messages."""
    # By content alone, as FFmpeg would take some names for a URL, a pattern or another format.
    source = file if isinstance(file, Part) else io.FileIO(file.fileno(), closefd=False)
    # With no protocol allowed, a playlist cannot make us read other files or the network.
    options = {"protocol_whitelist": "none"}
    try:
        return demuxer(source, options, format="mpegts" if isinstance(file, Part) else None)
    except (av.FFmpegError, OSError) as error:
        raise _not_media(path) from error


def picture_streams(container: InputContainer) -> list[av.VideoStream]:
    """Return a container's video tracks, less cover art."""
    cover_art = av.stream.Disposition.attached_pic
    return [stream for stream in container.streams.video if not stream.disposition & cover_art]


def default_stream(streams: Sequence[Stream]) -> Stream:
    """Return the track that a player starts with: the first marked as default, or the first."""
    marked = (stream for stream in streams if stream.disposition & av.stream.Disposition.default)
    return next(marked, streams[0])


def picture_stream(
    container: InputContainer, path: Path, track: int | None = None
) -> av.VideoStream:
    """Return the video track of that number, from 1, or else the default one."""
    # A picture that Pillow could not read is damaged, and must not pass as a very short video.
    is_picture = container.format.name.endswith("_pipe") and not is_motion_jpeg(path)
    if is_picture or container.format.name in _TEXT_FORMATS:
        raise _not_media(path)
    streams = picture_streams(container)
    if not streams and container.streams.audio:
        raise InputError(f"{path}: holds only sound; give a video or a picture")
    if not streams:
        raise _not_media(path)
    if track and track > len(streams):
        raise InputError(f"{path}: has no video track {track}; its last is {len(streams)}")
    stream = streams[track - 1] if track else default_stream(streams)
    if stream.codec_context is None:
        raise InputError(f"{path}: its video codec is not supported; convert it to H.264")
    return stream


def _not_media(path: Path) -> InputError:
    return InputError(
        f"{path}: not a picture or video that can be read; if it was cut short, copy it again"
    )
