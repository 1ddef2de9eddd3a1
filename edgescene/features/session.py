"""ONNX Runtime, set up for a small machine. Import it from here only."""

import os

import numpy as np
from numpy.typing import NDArray

from edgescene.errors import ModelFileError
from edgescene.features._processor import INT8_PAYS

# Read once, on import: without it the runtime reports usage over the network.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

RUNTIME_VERSION: str = onnxruntime.__version__
_FATAL_ONLY = 4  # failures reach us as exceptions; the runtime need not print them too


class Session:
    """An ONNX graph with one input. That and every output are float32, with a batch axis first.

    `reduced_range` promises that its integer weights, if it has any, fit in 7 bits.
    """

    def __init__(self, graph: bytes, threads: int = 1, reduced_range: bool = False) -> None:
        if b"location" in graph:
            from edgescene.features.onnx_fields import has_external_data  # slow to load

            if has_external_data(graph):
                raise ValueError("a graph must hold all its weights, and this names another file")
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.load_model_format", "ONNX")
        options.intra_op_num_threads = threads
        options.log_severity_level = _FATAL_ONLY
        # Spinning threads would keep cores busy between frames.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Without VNNI, x86 sums pairs of 8-bit products in 16 bits. This slow setting avoids that.
        may_overflow = not (INT8_PAYS or reduced_range)
        options.add_session_config_entry("session.x64quantprecision", "1" if may_overflow else "0")
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # the runtime's exceptions share no other base
            raise ValueError(" ".join(str(error).split())) from error
        (source,), results = self._session.get_inputs(), self._session.get_outputs()
        if any(tensor.type != "tensor(float)" for tensor in (source, *results)):
            raise ValueError("a graph must take and give float32")
        self._input: str = source.name
        self.input_shape: tuple[int, ...] = tuple(source.shape[1:])
        self.output_shapes: dict[str, tuple[int, ...]] = {
            result.name: tuple(result.shape[1:]) for result in results
        }
        self._outputs = list(self.output_shapes)

    def __call__(self, batch: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        """Return the outputs, in the graph's order."""
        try:
            results: list[NDArray[np.float32]] = self._session.run(
                self._outputs, {self._input: batch}
            )
        except Exception as error:
            cause = " ".join(str(error).split())
            raise ModelFileError(
                f"the model fails when it is run ({cause}); export it again"
            ) from error
        return results
