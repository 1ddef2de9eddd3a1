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


class OutputError(EdgesceneError):
    """A result cannot be written. An earlier file of that name is still whole."""
