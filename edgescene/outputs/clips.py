"""A video cut into its scenes, or copied with their labels drawn in."""

import functools
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edgescene.core.arrays import Pixels
from edgescene.core.frame import Frame
from edgescene.core.mount import Mount
from edgescene.errors import IncompleteVideoError
from edgescene.model.prediction import Segment
from edgescene.normalize.resample import upright_pixels
from edgescene.outputs.sound import Sound
from edgescene.outputs.video_writer import LONGEST_SIDE, write_video
from edgescene.sources.video.reader import Video
from edgescene.util.escape import for_file_name, for_terminal

log = logging.getLogger(__name__)

_ROUNDING = 1e-3  # seconds, to which a result's times are rounded
_FONTS = ("NotoSansCJK-Regular.ttc", "DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf")
Progress = Callable[[float], None]


def clip_name(stem: str, segment: Segment) -> str:
    """Name a clip by its start, so that clips sort in order and `--only` changes no name."""
    minutes, seconds = divmod(segment.start, 60)
    label = for_file_name(segment.label)
    return f"{stem}-{minutes // 60:02.0f}h{minutes % 60:02.0f}m{seconds:05.2f}s-{label}.mp4"


def split(
    video: Video, segments: list[Segment], targets: list[Path], mount: Mount, progress: Progress
) -> None:
    """Write each segment as a clip, encoded again, since a copy could start only at a key frame."""
    intervals = _intervals(video, segments, progress)
    interval = next(intervals, None)

    def pictures(start: float, end: float) -> Iterator[tuple[float, Frame]]:
        nonlocal interval
        while interval and interval[0] < end - _ROUNDING:
            shown_at, hidden_at, frame_at = interval
            if hidden_at > start + _ROUNDING:
                frame = mount.apply(frame_at(shown_at))
                yield (time := max(shown_at - start, 0)), frame
                if hidden_at > end - _ROUNDING and end - start - time > 2 / video.rate:
                    yield end - start - 1 / video.rate, frame  # a held frame fills the clip
            if hidden_at > end + _ROUNDING:
                return  # the next clip begins with it
            interval = next(intervals, None)

    with Sound(video) as sound:
        for segment, target in zip(segments, targets, strict=True):
            start = segment.start
            write_video(target, pictures(start, segment.end), video.rate, sound, start)


def annotate(
    video: Video, segments: list[Segment], target: Path, mount: Mount, progress: Progress
) -> None:
    """Write a copy with the label of each segment drawn in."""

    def pictures() -> Iterator[tuple[float, Frame]]:
        starts = np.array([segment.start for segment in segments])
        for shown_at, _, frame_at in _intervals(video, segments, progress):
            frame = frame_at(shown_at)
            pixels = upright_pixels(mount.apply(frame), LONGEST_SIDE).copy()
            segment = segments[starts.searchsorted(frame.time + _ROUNDING) - 1]
            if segment.start - _ROUNDING <= frame.time < segment.end:
                text = f"{for_terminal(segment.label)} {segment.confidence:.0%}"
                height, width = pixels.shape[:2]
                tag = _tag(text, max(min(height, width) // 18, 12))[:height, :width]
                pixels[: len(tag), : tag.shape[1]] = tag
            yield frame.time, Frame.from_rgb(pixels)

    with Sound(video) as sound:
        write_video(target, pictures(), video.rate, sound)


def _intervals(
    video: Video, segments: list[Segment], progress: Progress
) -> Iterator[tuple[float, float, Callable[[float], Frame]]]:
    try:
        for interval in video.intervals():
            progress(video.share_read())
            yield interval
    except IncompleteVideoError as error:
        if segments[0].complete:  # the timeline did not need the damaged frames
            log.warning("%s", error)


@functools.lru_cache(4)
def _tag(text: str, height: int) -> Pixels:
    font = _font(height)
    margin = height // 3
    tag = Image.new("RGB", (int(font.getlength(text)) + 2 * margin, height + 2 * margin), "#1c2630")
    ImageDraw.Draw(tag).text((margin, tag.height / 2), text, "white", font, "lm")
    return np.asarray(tag)


def _font(height: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """A system font if there is one, since Pillow's own has few letters beyond English."""
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, height)
    return ImageFont.load_default(height)
