"""A video cut into its scenes, or copied with their labels drawn in."""

import functools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edgescene.errors import IncompleteVideoError
from edgescene.normalize.mount import Mount
from edgescene.normalize.resample import upright_pixels
from edgescene.outputs.movie import Sound, write_movie
from edgescene.outputs.records import Record
from edgescene.outputs.text import for_file_name, for_terminal
from edgescene.sources.frame import Frame, Pixels
from edgescene.sources.video import Video

_LONGEST_SIDE = 8192
_FONTS = ("NotoSansCJK-Regular.ttc", "DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")
Progress = Callable[[float], None]


def clip_name(stem: str, segment: Record) -> str:
    """By its start, so that clips sort in order and keep their names whatever `--only` leaves."""
    minutes, seconds = divmod(segment["start"], 60)
    label = for_file_name(segment["label"])
    return f"{stem}-{minutes // 60:02.0f}h{minutes % 60:02.0f}m{seconds:05.2f}s-{label}.mp4"


def split(
    source: Path, segments: list[Record], targets: list[Path], mount: Mount, progress: Progress
) -> None:
    """They are encoded again, since a copy could start only at a key frame."""
    with Video(source, segments[0]["fps"]) as video:
        frames = _frames(video, progress)
        frame = next(frames, None)

        def pictures(start: float, end: float) -> Iterator[tuple[float, Pixels]]:
            nonlocal frame
            while frame and frame.time < end - 1e-3:
                shown, frame = frame, next(frames, None)
                if (frame.time if frame else math.inf) > start + 1e-3:
                    yield (
                        max(shown.time - start, 0),
                        upright_pixels(mount.apply(shown), _LONGEST_SIDE),
                    )

        for segment, target in zip(segments, targets, strict=True):
            start = segment["start"]
            write_movie(target, pictures(start, segment["end"]), video.rate, Sound(video, start))


def annotate(
    source: Path, segments: list[Record], target: Path, mount: Mount, progress: Progress
) -> None:
    def pictures(video: Video) -> Iterator[tuple[float, Pixels]]:
        starts = np.array([each["start"] for each in segments])
        for frame in _frames(video, progress):
            pixels = upright_pixels(mount.apply(frame), _LONGEST_SIDE).copy()
            segment = segments[starts.searchsorted(frame.time + 1e-3) - 1]
            if segment["start"] - 1e-3 <= frame.time < segment["end"]:
                text = f"{for_terminal(segment['label'])} {segment['confidence']:.0%}"
                tag = _tag(text, max(min(pixels.shape[:2]) // 18, 12))[
                    : len(pixels), : pixels.shape[1]
                ]
                pixels[: len(tag), : tag.shape[1]] = tag
            yield frame.time, pixels

    with Video(source, segments[0]["fps"]) as video:
        write_movie(target, pictures(video), video.rate, Sound(video, 0))


def _frames(video: Video, progress: Progress) -> Iterator[Frame]:
    with suppress(IncompleteVideoError):  # the timeline has said so
        for frame in video.samples():
            progress(video.share_read())
            yield frame


@functools.lru_cache(4)
def _tag(text: str, height: int) -> Pixels:
    font = _font(height)
    margin = height // 3
    tag = Image.new("RGB", (int(font.getlength(text)) + 2 * margin, height + 2 * margin), "#1c2630")
    ImageDraw.Draw(tag).text((margin, tag.height / 2), text, "white", font, "lm")
    return np.asarray(tag)


def _font(height: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own has few letters beyond English."""
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, height)
    return ImageFont.load_default(height)
