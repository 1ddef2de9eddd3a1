"""Failures that a user can put right. Each message is one line: the cause, then the next step."""


class EdgesceneError(Exception):
    """The base of all of them."""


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


def missing_extra(purpose: str, error: ModuleNotFoundError, extra: str) -> EdgesceneError:
    return EdgesceneError(
        f"{purpose} needs {error.name}, which is not installed; in edgescene's source folder, run"
        f" `pip install '.[{extra}]'`"
    )
