"""How much a video changes from frame to frame, and which of those changes are hard cuts."""

import functools
import itertools
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from edgescene.core.arrays import Indices
from edgescene.core.frame import Frame

Signature = NDArray[np.int16]  # (channels, blocks, samples)
# Each row is a step from one frame to a later one: their two times, and their difference.
Steps = NDArray[np.float64]

# All were set on the clips of `benchmarks.shots --tuning`.
_BLOCKS, _SAMPLES = 4, 12  # along each side of a frame, and of a block
_CHROMA_WEIGHT = 3  # since it varies so much less than brightness
# A cut exceeds the steps on either side by this factor, and then by a margin in levels of 255.
# Motion makes a run of large steps, and a flash two.
CONTRAST, MARGIN, NEIGHBOURS = 1.5, 6.0, 3


def signature_of(frame: Frame) -> Signature:
    """Return sorted samples of each block and channel, which motion within a block leaves alone."""
    samples = [plane[_grid(*plane.shape[:2])] for plane in frame.planes]
    signature = np.concatenate(samples, axis=2, dtype=np.int16).transpose(2, 0, 1).copy()
    if frame.format == "yuv":
        signature[1:] *= _CHROMA_WEIGHT
    signature.sort()
    return signature


def difference(first: Signature, second: Signature) -> float:
    """Return the mean earth mover's distance between the histograms of two frames' blocks."""
    return float(np.abs(first - second).sum() / first.size)


def steps_between(signatures: Iterable[tuple[float, Signature]]) -> Steps:
    """Return the steps between frames, which are given in order with their times."""
    steps = [
        (start, end, difference(before, after))
        for (start, before), (end, after) in itertools.pairwise(signatures)
    ]
    return np.array(steps, np.float64).reshape(-1, 3)


def stands_out(
    steps: Steps, contrast: float = CONTRAST, neighbours: int = NEIGHBOURS
) -> NDArray[np.bool_]:
    """Say for each step whether it is a cut. With less contrast, whether it may hide one."""
    differences = steps[:, 2]
    windows = sliding_window_view(np.pad(differences, (neighbours, neighbours + 1)), neighbours)
    highest = windows.max(axis=1)
    around = np.maximum(highest[: len(steps)], highest[neighbours + 1 :][: len(steps)])
    return np.asarray(differences >= contrast * around + MARGIN)


@functools.lru_cache(8)
def _grid(height: int, width: int) -> tuple[Indices, Indices]:
    """Rows and columns as (blocks, samples). Reading every pixel would cost as much as decoding."""
    side = _BLOCKS * _SAMPLES
    centres = (np.indices((side, side)) + 0.5) / side
    by_block = centres.reshape(2, _BLOCKS, _SAMPLES, _BLOCKS, _SAMPLES).swapaxes(2, 3)
    down, across = by_block.reshape(2, _BLOCKS**2, -1)
    return (down * height).astype(np.intp), (across * width).astype(np.intp)
