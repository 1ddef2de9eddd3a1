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
    """What a network makes of one view."""

    features: Features  # (width,)
    roll_vector: complex  # in the square, as `features.orientation` defines it; 0 without a head
    blank: bool


class Network:
    """An ONNX graph from RGB in 0..255, shape (1, 3, size, size), to (1, width) features.

    Mean and deviation are part of the graph. A second output, `roll`, may give the sine and cosine
    of the roll. It sees the central share `crop` of a view. Threads may share it.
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
        """Run the network on each of `views` (count, 3, 3), one at a time as they are asked for."""
        return map(self.describe, self.prepare(frame, views))

    def prepare(self, frame: Frame, views: Matrix) -> Iterator[PlanarRgb]:
        """Resample each view to the network's input, in a buffer that this thread reuses."""
        if not hasattr(self._per_thread, "picture"):
            self._per_thread.picture = np.empty((3, self.size, self.size), np.float32)
        cropped = views if self._crop is None else views @ self._crop
        return resample_each(frame, cropped, self._per_thread.picture)

    def describe(self, picture: PlanarRgb) -> NetworkOutput:
        """Run the network on one picture of shape (3, size, size)."""
        blank = is_blank(picture)
        outputs = self._session(picture[None])
        sin, cos = outputs[1][0].tolist() if self.has_roll_head else (0, 0)
        return NetworkOutput(outputs[0][0], complex(cos, sin), blank)
