"""The names that `import edgescene` offers."""

from edgescene.device.loop import Reading, events
from edgescene.errors import (
    CameraError,
    EdgesceneError,
    IncompleteVideoError,
    InputError,
    ModelFileError,
    OutputError,
    SettingsError,
)
from edgescene.model.model import Model, load
from edgescene.model.prediction import UNKNOWN, Guess, Prediction, Segment
from edgescene.normalize.mount import Mount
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
    "Mount",
    "OutputError",
    "Prediction",
    "Reading",
    "Segment",
    "SettingsError",
    "events",
    "load",
]
