"""The names that `import edgescene` offers."""

from edgescene.core.frame import Frame
from edgescene.core.mount import Mount
from edgescene.device.loop import events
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
from edgescene.model.tracker import Reading, Tracker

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
    "Tracker",
    "events",
    "load",
]
