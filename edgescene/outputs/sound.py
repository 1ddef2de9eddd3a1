"""A video's sound as samples, by the time since its first frame."""

import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import cast

import av
import numpy as np
from numpy.typing import NDArray

from edgescene.sources.video.reader import Video

SAMPLE_RATE = 48_000
# Samples by which a timestamp may miss the end of the piece before it. Matroska rounds to 48.
_JITTER = 200
Samples = NDArray[np.float32]  # left and right, of shape (2, count)


class Sound(AbstractContextManager["Sound"]):
    """The default sound track of `video`, read once and forwards, as a context manager."""

    def __init__(self, video: Video) -> None:
        self._video, self._source = video, video.reopened()
        self._pieces = self._placed()
        self._piece = next(self._pieces, None)
        self.exists = self._piece is not None
        if not self.exists and self._source.container.streams.audio:
            video.note("its sound cannot be decoded, so what is written from it is silent")

    def __exit__(self, *_: object) -> None:
        self._source.__exit__()

    def read(self, start: int, count: int) -> Samples:
        """Return `count` samples, from `start` samples after the first frame. Gaps are silent."""
        start += round(self._video.origin * SAMPLE_RATE)
        result = np.zeros((2, count), np.float32)
        while self._piece:
            at, samples = self._piece[0] - start, self._piece[1]
            first, last = max(at, 0), min(at + samples.shape[1], count)
            if first < last:
                result[:, first:last] = samples[:, first - at : last - at]
            if at + samples.shape[1] > count:
                break
            self._piece = next(self._pieces, None)
        return result

    def _placed(self) -> Iterator[tuple[int, Samples]]:
        """Each piece with the number of its first sample."""
        following = 0
        # A resampler takes one kind of input, and a joined recording may have another.
        kinds = itertools.groupby(
            self._decoded(), lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)
        )
        for _, frames in kinds:
            resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
            for frame in frames:
                for piece in resampler.resample(frame):
                    at = following if piece.time is None else round(piece.time * SAMPLE_RATE)
                    at = following if abs(at - following) <= _JITTER else at
                    following = at + piece.samples
                    yield at, np.asarray(piece.to_ndarray(), np.float32)

    def _decoded(self) -> Iterator[av.AudioFrame]:
        for packet in self._source.sound_packets():
            try:
                yield from cast("list[av.AudioFrame]", packet.decode())
            except av.FFmpegError:
                self._video.note("parts of its sound are damaged, and are written as silence")
