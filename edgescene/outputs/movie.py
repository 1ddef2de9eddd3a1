"""Writing pictures as a video, with the sound of the one that they came from."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from edgescene.atomic import replacing
from edgescene.errors import OutputError
from edgescene.sources.frame import Pixels
from edgescene.sources.video import Video

CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICK = Fraction(1, 90_000)
_SAMPLE_RATE = 48_000
_RUN_UP = 3  # seconds; seeking is not exact


class Sound(NamedTuple):
    """That of a video, from `start` seconds after its first frame."""

    video: Video
    start: float


def write_movie(
    path: Path, pictures: Iterator[tuple[float, Pixels]], rate: float, sound: Sound
) -> None:
    """H.264 and AAC, from RGB pictures and their times. All take the first one's size."""
    if path.suffix.lower() not in CONTAINERS:
        raise OutputError(f"{path}: a video's name must end in {', '.join(CONTAINERS)}")
    if (first := next(pictures, None)) is None:
        return
    with ExitStack() as opened:
        file = opened.enter_context(opened.enter_context(replacing(path)).open("wb"))
        container = av.open(file, "w", CONTAINERS[path.suffix.lower()])
        opened.callback(_abandon, container)
        options = {"preset": "veryfast", "crf": "19"}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        coded = stream.codec_context
        coded.height, coded.width = (max(side // 2 * 2, 2) for side in first[1].shape[:2])
        coded.pix_fmt, coded.time_base = "yuv420p", _TICK
        coded.colorspace = 6  # BT.601, which is how FFmpeg converts RGB
        track = _Track(container, opened.enter_context(Video(sound.video.path, rate)), sound)

        last = -1
        for time, pixels in itertools.chain([first], pictures):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = last = max(round(time / _TICK), last + 1)
            frame.time_base = _TICK
            container.mux(stream.encode(frame))
            track.write_until(time + 1 / rate)
        container.mux(stream.encode())
        track.finish()
        container.close()


def _abandon(container: av.container.OutputContainer) -> None:
    with suppress(av.FFmpegError):  # after a failed write, closing fails too and hides the cause
        container.close()


class _Track:
    """The first sound track, in step with the pictures. Without one it does nothing."""

    def __init__(
        self, container: av.container.OutputContainer, source: Video, sound: Sound
    ) -> None:
        self._container, self._zero = container, sound.video.origin + sound.start
        self._written, self._stream = 0, None
        tracks = [each for each in source.container.streams.audio if each.codec_context]
        if tracks:
            self._stream = container.add_stream("aac", _SAMPLE_RATE, layout="stereo")
            self._pieces = self._decoded(source, tracks[0])

    def write_until(self, time: float) -> None:
        while self._stream and self._written < time * _SAMPLE_RATE:
            at, samples = next(self._pieces, (0, None))
            if samples is None:
                return
            # Cut what lies before the start, and fill a gap with silence. Less is only jitter.
            lag = at - self._written if abs(at - self._written) > 200 or not self._written else 0
            lag = min(lag, 10 * _SAMPLE_RATE)
            samples = np.pad(samples[:, max(-lag, 0) :], [(0, 0), (max(lag, 0), 0)])
            if samples.size:
                frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
                frame.sample_rate, frame.pts = _SAMPLE_RATE, self._written
                self._container.mux(self._stream.encode(frame))
                self._written += frame.samples

    def finish(self) -> None:
        if self._stream:
            self._container.mux(self._stream.encode())

    def _decoded(
        self, source: Video, track: av.AudioStream
    ) -> Iterator[tuple[int, np.ndarray | None]]:
        resampler = av.AudioResampler("fltp", "stereo", _SAMPLE_RATE)
        with suppress(av.FFmpegError, ValueError):  # damaged sound ends, and the pictures go on
            if self._zero > _RUN_UP:
                source.container.seek(int((self._zero - _RUN_UP) * av.time_base))
            for frame in source.container.decode(track):
                for piece in resampler.resample(frame):
                    yield round(((piece.time or 0) - self._zero) * _SAMPLE_RATE), piece.to_ndarray()
