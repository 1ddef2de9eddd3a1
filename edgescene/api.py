"""The names that `import edgescene` offers."""

from edgescene.errors import (
    CameraError,
    EdgesceneError,
    IncompleteVideoError,
    InputError,
    ModelFileError,
)
from edgescene.model.model import Model, load
from edgescene.model.prediction import UNKNOWN, Guess, Prediction, Segment
from edgescene.sources.frame import Frame

__all__ = [
    "UNKNOWN",
    "CameraError",
    "EdgesceneError",
    "Frame",
    "Guess",
    "IncompleteVideoError",
    "InputError",
    "Model",
    "ModelFileError",
    "Prediction",
    "Segment",
    "load",
]
