"""A plug-in descriptor, and the check that it is still the one that a model was taught with."""

from collections.abc import Callable

import numpy as np
from numpy.linalg import norm

from edgescene.core.arrays import Arrays, Features, Pixels
from edgescene.errors import ModelFileError
from edgescene.features.grey import SIZE, floats
from edgescene.util import plugins

_SAME = 0.05  # a relative distance far beyond what another processor's rounding makes


def open_descriptor(name: str, kept: Arrays) -> tuple[Callable[[Pixels], Features], Arrays]:
    """Return a plug-in's function, and for a model to keep, its vector for a fixed picture.

    Raises:
        ModelFileError: if it is not installed, or that vector differs from the one `kept`.
    """
    function = plugins.load("descriptor", name)
    # Only the legacy generator gives the same numbers in every version of NumPy.
    noise = np.random.RandomState(0).randint(0, 256, (SIZE, SIZE)).astype(np.uint8)
    if not (sample := floats(function(noise)).ravel()).size:
        raise plugins.faulty("descriptor", name, "returned no numbers")

    def describe(grey: Pixels) -> Features:
        if (vector := floats(function(grey)).ravel()).size != sample.size:
            fault = f"returned {sample.size} numbers for one picture and {vector.size} for another"
            raise plugins.faulty("descriptor", name, fault)
        return vector

    if not plugins.is_function(name):
        describe(np.zeros_like(noise))  # better to fail now than in a camera's first dark night
    earlier = kept.get("sample", sample)
    if earlier.shape != sample.shape or norm(sample - earlier) > _SAME * norm(earlier):
        raise ModelFileError(
            f"the descriptor {name} gives other numbers than when the model was taught; install"
            " that version of it, or export the model again"
        )
    return describe, {"sample": sample}
