"""ONNX Runtime, set up for a small machine. Import it from here only."""

import os

import numpy as np
from numpy.typing import NDArray

# Read once, on import: without it the runtime reports usage over the network.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

RUNTIME_VERSION: str = onnxruntime.__version__
_FATAL_ONLY = 4  # failures reach us as exceptions; the runtime need not print them too


class Session:
    """A graph with one input and one output, both float32 with a leading batch axis."""

    def __init__(self, graph: bytes, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _FATAL_ONLY
        # Spinning threads would keep cores busy between frames.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # the runtime's exceptions share no other base
            raise ValueError(" ".join(str(error).split())) from error
        (source,), (result,) = self._session.get_inputs(), self._session.get_outputs()
        if source.type != "tensor(float)" or result.type != "tensor(float)":
            raise ValueError("a graph must take and give float32")
        self._input: str = source.name
        self._outputs: list[str] = [result.name]
        self.input_shape: tuple[int, ...] = tuple(source.shape[1:])
        self.output_shape: tuple[int, ...] = tuple(result.shape[1:])

    def __call__(self, batch: NDArray[np.float32]) -> NDArray[np.float32]:
        result: NDArray[np.float32] = self._session.run(self._outputs, {self._input: batch})[0]
        return result
