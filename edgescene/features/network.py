"""Features from a neural network."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edgescene.core.arrays import Features, Matrix, PlanarRgb
from edgescene.core.frame import Frame, about_centre
from edgescene.features.session import Session
from edgescene.normalize.resample import is_blank, resample_each

_LARGEST_SIZE = 2048


class NetworkOutput(NamedTuple):
    features: Features  # (width,)
    # cos + i sin of the scene's clockwise turn in the square, times the confidence in it
    up: complex
    blank: bool


class Network:
    """An ONNX graph from RGB in 0..255, shape (1, 3, size, size), to (1, width) features.

    Mean and deviation are part of the graph. A second output, `roll`, may give the sine and cosine
    of the roll. Several threads may use one network at once.
    """

    def __init__(
        self, graph: bytes, threads: int = 1, crop: float = 1.0, reduced_range: bool = False
    ) -> None:
        self._session = Session(graph, threads, reduced_range)
        shapes = self._session.output_shapes
        self.size = self._session.input_shape[-1]
        (self.width,) = next(iter(shapes.values()))
        self.has_roll_head = list(shapes.items())[1:] == [("roll", (2,))]
        if self._session.input_shape != (3, self.size, self.size) or not (
            isinstance(self.size, int) and 0 < self.size <= _LARGEST_SIZE
        ):
            raise ValueError(f"a network must take a square of at most {_LARGEST_SIZE} pixels")
        self._crop = None if crop == 1 else about_centre(crop * np.eye(2))
        self._per_thread = threading.local()

    def run(self, frame: Frame, views: Matrix) -> Iterator[NetworkOutput]:
        """At each of the views, which have shape (count, 3, 3)."""
        return map(self.describe, self.prepare(frame, views))

    def prepare(self, frame: Frame, views: Matrix) -> Iterator[PlanarRgb]:
        """What the network gets to see, in a buffer that this thread's next picture reuses."""
        if not hasattr(self._per_thread, "picture"):
            self._per_thread.picture = np.empty((3, self.size, self.size), np.float32)
        cropped = views if self._crop is None else views @ self._crop
        return resample_each(frame, cropped, self._per_thread.picture)

    def describe(self, picture: PlanarRgb) -> NetworkOutput:
        blank = is_blank(picture)
        outputs = self._session(picture[None])
        sin, cos = outputs[1][0].tolist() if self.has_roll_head else (0, 0)
        return NetworkOutput(outputs[0][0], complex(cos, sin), blank)
