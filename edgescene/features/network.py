"""Features from a convolutional network."""

import threading
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from edgescene.features.session import Session
from edgescene.normalize.resample import Picture, is_blank, resample
from edgescene.sources.frame import Frame, Matrix

Features = NDArray[np.float32]


class Network:
    """An ONNX graph from RGB in 0..255, shape (1, 3, size, size), to (1, width) features.

    Mean and deviation are part of the graph. Several threads may use one network at once.
    """

    def __init__(self, graph: bytes, threads: int = 1) -> None:
        self._session = Session(graph, threads)
        _, self.size, _ = self._session.input_shape
        (self.width,) = self._session.output_shape
        self._per_thread = threading.local()

    def look(self, frame: Frame, views: Iterable[Matrix]) -> tuple[Features, bool]:
        """Features of shape (views, width), and whether every view is blank."""
        features, blank = [], True
        for view in views:
            picture = self.prepare(frame, view)
            blank = blank and is_blank(picture)
            features.append(self.describe(picture))
        return np.array(features, np.float32).reshape(-1, self.width), blank

    def prepare(self, frame: Frame, view: Matrix) -> Picture:
        """What the network gets to see, in a buffer that this thread's next call reuses."""
        if not hasattr(self._per_thread, "picture"):
            self._per_thread.picture = np.empty((3, self.size, self.size), np.float32)
        return resample(frame, view, self._per_thread.picture)

    def describe(self, picture: Picture) -> Features:
        features: Features = self._session(picture[None])[0]
        return features
