"""The strength of band-pass filters' responses, which GIST and scattering are made of."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features, Indices
from edgescene.features.grey import floats

Spectrum = NDArray[np.complex64]


def spectrum_of(picture: Features) -> Spectrum:
    """Return the 2-D Fourier transform of a picture."""
    return floats(cv2.dft(picture, flags=cv2.DFT_COMPLEX_OUTPUT)).view(np.complex64)[..., 0]


class Bank:
    """Filters that each pass little outside a window of `side` by `side` frequencies.

    Only that window is transformed back. This shifts the response's phase and samples it more
    coarsely, but leaves its strength as it is, at a fraction of the cost.
    """

    def __init__(self, transfers: NDArray[np.float64], side: int) -> None:
        """`transfers` has shape (filters, size, size), in the order of `np.fft.fftfreq`."""
        size, self._side = transfers.shape[-1], side
        self._windows = []
        for transfer in transfers:
            rows, columns = (_strongest(np.square(transfer).sum(axis), side) for axis in (1, 0))
            kept = rows[:, None] * size + columns
            self._windows.append((kept, (transfer.take(kept) / size**2).astype(np.complex64)))

    def moduli(self, spectrum: Spectrum) -> Iterator[Features]:
        """Yield the modulus of each filter's response, (side, side), over the whole picture."""
        for kept, gains in self._windows:
            passed = spectrum.take(kept, mode="clip")
            passed *= gains
            pairs = passed.view(np.float32).reshape(self._side, self._side, 2)
            # Not cv2.magnitude, whose rounding depends on where its arrays lie in memory.
            squares = np.square(cv2.idft(pairs))
            yield floats(np.sqrt(squares[..., 0] + squares[..., 1]))


def _strongest(energies: NDArray[np.float64], count: int) -> Indices:
    """The run of so many indices, going round the end, that holds the most."""
    runs = (np.arange(len(energies))[:, None] + np.arange(count)) % len(energies)
    return np.asarray(runs[energies[runs].sum(axis=1).round(9).argmax()], np.intp)
