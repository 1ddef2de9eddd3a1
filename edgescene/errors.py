"""Failures that a user can put right. Each message is one line: the cause, then the next step."""

from collections.abc import Iterator
from contextlib import contextmanager


class EdgesceneError(Exception):
    """The base class of every error that a user can put right."""


class InputError(EdgesceneError):
    """A picture, video or folder cannot be used."""


class IncompleteVideoError(InputError):
    """A video is damaged or cut short. What could be decoded has been delivered."""


class ModelFileError(EdgesceneError):
    """A model file is missing, damaged or too new."""


class CameraError(EdgesceneError):
    """A camera or stream is missing, busy or has stopped."""


class SettingsError(EdgesceneError):
    """A recipe, a settings file, a lens file or a name in one is wrong."""


class OutputError(EdgesceneError):
    """A result cannot be written. An earlier file of that name is still whole."""


class OverwriteError(OutputError, SettingsError):
    """The name given for a result is that of a file which must stay."""


@contextmanager
def needing_extra(purpose: str, extra: str) -> Iterator[None]:
    """Turn a failed import in the block into advice to install an optional extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise EdgesceneError(
            f"{purpose} needs {error.name}, which is not installed; in edgescene's source folder,"
            f" run `pip install '.[{extra}]'`"
        ) from error
