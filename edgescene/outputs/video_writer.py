"""Writing pictures as a video, with the sound of the one that they came from."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import Colorspace

from edgescene.core.frame import Frame, YuvCoding
from edgescene.errors import OutputError
from edgescene.normalize.resample import upright_pixels
from edgescene.outputs.sound import SAMPLE_RATE, Sound
from edgescene.util.atomic import replacing

CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICK = Fraction(1, 90_000)
LONGEST_SIDE = 8192
# The codings that are written: what the stream states, and how FFmpeg converts RGB to each.
_CODINGS = {YuvCoding("bt601"): (6, Colorspace.ITU601), YuvCoding("bt709"): (1, Colorspace.ITU709)}
_LONGEST_FRAME = 3600  # seconds; MP4 holds no more than 2**31 ticks


def check_video_name(path: Path) -> None:
    """Raise `OutputError` unless its suffix is that of a video which we can write."""
    if path.suffix.lower() not in CONTAINERS:
        raise OutputError(f"{path}: a video's name must end in {', '.join(CONTAINERS)}")


def write_video(
    path: Path,
    pictures: Iterator[tuple[float, Frame]],
    rate: float,
    sound: Sound,
    start: float = 0.0,
) -> None:
    """Write H.264 and AAC, from pictures and their times, and `sound` from `start` seconds on.

    All pictures take the first one's size.
    """
    check_video_name(path)
    if (first := next(pictures, None)) is None:
        return
    with _new_container(path) as container:
        # With B-frames, MP4 gives a clip that ends on a held frame too short a length.
        options = {"preset": "veryfast", "crf": "19", "bf": "0"}
        stream = container.add_stream(
            "libx264", Fraction(max(rate, 0.001)).limit_denominator(1001), options
        )
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        coding = first[1].coding if _is_ready(first[1]) else YuvCoding()
        sample = _encodable(first[1], coding)
        codec.height, codec.width = (
            max(side // 2 * 2, 2) for side in (sample.height, sample.width)
        )
        codec.pix_fmt, codec.time_base = "yuv420p", _TICK
        codec.colorspace = _CODINGS[coding][0]
        track = _SoundTrack(container, sound, start)

        last = -1
        for time, picture in _without_long_gaps(itertools.chain([first], pictures)):
            frame = _encodable(picture, coding)
            frame.pts = last = max(round(time / _TICK), last + 1)
            frame.time_base = _TICK
            container.mux(stream.encode(frame))
            track.write_until(time + 1 / rate)
        container.mux(stream.encode())
        track.finish()


def _is_ready(frame: Frame) -> bool:
    """Whether its planes are as the encoder takes them."""
    is_as_stored = frame.orientation is None and frame.lens is None and frame.pixel_aspect == 1
    is_420 = frame.planes[-1].shape == (frame.height / 2, frame.width / 2, 1)
    return is_as_stored and is_420 and frame.coding in _CODINGS


def _encodable(frame: Frame, coding: YuvCoding) -> av.VideoFrame:
    """Going through RGB takes as long as encoding does, and loses some colour."""
    if _is_ready(frame) and frame.coding == coding:
        planes = np.concatenate(frame.planes, axis=None).reshape(-1, frame.width)
        return av.VideoFrame.from_ndarray(planes, "yuv420p")
    rgb = av.VideoFrame.from_ndarray(upright_pixels(frame, LONGEST_SIDE), "rgb24")
    return rgb.reformat(format="yuv420p", dst_colorspace=_CODINGS[coding][1])


def _without_long_gaps(pictures: Iterator[tuple[float, Frame]]) -> Iterator[tuple[float, Frame]]:
    shown = None
    for picture in pictures:
        while shown and picture[0] - shown[0] > _LONGEST_FRAME:
            yield (shown := (shown[0] + _LONGEST_FRAME, shown[1]))
        yield (shown := picture)


@contextmanager
def _new_container(path: Path) -> Iterator[av.container.OutputContainer]:
    try:
        with replacing(path) as draft, draft.open("wb") as file:
            container = av.open(file, "w", CONTAINERS[path.suffix.lower()])
            try:
                yield container
                container.close()
            finally:
                with suppress(av.FFmpegError):  # after a failed write, this would hide the cause
                    container.close()
    except av.FFmpegError as error:
        raise OutputError(f"cannot write {path}: FFmpeg says {error.strerror!r}") from error


class _SoundTrack:
    """Writes the sound in step with the pictures, or nothing if there is none."""

    def __init__(self, container: av.container.OutputContainer, sound: Sound, start: float) -> None:
        self._container, self._sound, self._start = container, sound, round(start * SAMPLE_RATE)
        self._written, self._stream = 0, None
        if sound.exists:
            self._stream = container.add_stream("aac", SAMPLE_RATE, layout="stereo")

    def write_until(self, time: float) -> None:
        while self._stream and (missing := round(time * SAMPLE_RATE) - self._written) > 0:
            samples = self._sound.read(self._start + self._written, min(missing, SAMPLE_RATE))
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            frame.sample_rate, frame.pts = SAMPLE_RATE, self._written
            self._container.mux(self._stream.encode(frame))
            self._written += frame.samples

    def finish(self) -> None:
        if self._stream:
            self._container.mux(self._stream.encode())
