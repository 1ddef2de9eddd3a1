"""Other people's descriptors and normalizers: entry points, or functions given in Python.

A plug-in's full name is `package:name`, and that is all that a model file holds of it. The name is
only ever looked up among the installed entry points, so a file cannot choose what is imported.
"""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from edgescene.errors import EdgesceneError, ModelFileError, SettingsError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Kind = Literal["descriptor", "normalizer"]
Function = Callable[[NDArray[np.uint8]], Any]
_FULL_NAME = re.compile(r"[a-z0-9][a-z0-9-]*:\w[\w.-]*", re.ASCII)
_IN_PYTHON = "python:"  # stands for the package of a function that is not installed
_functions: dict[str, Function] = {}


class UnknownNameError(SettingsError, ValueError):
    """No descriptor or normalizer has the name that a user gave."""


def is_plugin(name: str) -> bool:
    """Say whether this has the form of a plug-in's full name.

    >>> is_plugin("my-lab:edges"), is_plugin("gist")
    (True, False)
    """
    return bool(_FULL_NAME.fullmatch(name))


def is_function(name: str) -> bool:
    """Say whether a name comes from `register`, and so means nothing to another process."""
    return name.startswith(_IN_PYTHON)


def register(function: Function) -> str:
    """Give a function a full name, under which it goes wherever a plug-in does."""
    own = re.sub(r"\W", "", getattr(function, "__name__", ""), flags=re.ASCII) or "function"
    name, number = _IN_PYTHON + own, 1
    while _functions.setdefault(name, function) is not function:
        name = f"{_IN_PYTHON}{own}-{(number := number + 1)}"
    return name


def installed(kind: Kind) -> dict[str, "EntryPoint"]:
    """Return the entry points of a kind, by their full names."""
    from importlib.metadata import entry_points  # slow to load

    return {
        f"{re.sub(r'[-_.]+', '-', entry.dist.name).lower()}:{entry.name}": entry
        for entry in entry_points(group=f"edgescene.{kind}s")
        if entry.dist
    }


def full_name(kind: Kind, name: str) -> str | None:
    """Return the full name of the plug-in that a user means, or None if there is none."""
    if name in _functions:
        return name
    found = sorted(full for full in installed(kind) if name in (full, full.partition(":")[2]))
    if len(found) > 1:
        raise UnknownNameError(
            f"several packages have a {kind} {name!r}; write {' or '.join(found)}"
        )
    return found[0] if found else None


def load(kind: Kind, name: str) -> Callable[[NDArray[np.uint8]], NDArray[np.float64]]:
    """Return the plug-in of a full name. It gets a copy of the pixels, and must return numbers.

    Raises:
        ModelFileError: if it is not installed.
    """
    if (function := _functions.get(name)) is None:
        if (entry := installed(kind).get(name)) is None:
            package, _, own = name.partition(":")
            raise ModelFileError(
                f"the model needs the {kind} {own!r} of the Python package {package!r}, which is"
                " not installed; install it on this machine, if you trust it"
            )
        try:
            function = entry.load()
        except Exception as error:
            raise faulty(kind, name, f"cannot be imported ({error!r})") from error

    def checked(pixels: NDArray[np.uint8]) -> NDArray[np.float64]:
        try:
            result = function(pixels.copy())
            if np.isfinite(numbers := np.asarray(result, np.float64)).all():
                return numbers
        except Exception as error:
            raise faulty(kind, name, f"failed on {_described(pixels)} ({error!r})") from error
        returned = "None" if result is None else "NaN or infinity"
        raise faulty(kind, name, f"returned {returned} for {_described(pixels)}")

    return checked


def faulty(kind: Kind, name: str, fault: str) -> EdgesceneError:
    """Return the error to raise for a plug-in that does not do what its kind must."""
    return EdgesceneError(f"the {kind} {name} {fault}; see the manual's page on plug-ins")


def fingerprint(kind: Kind, name: str) -> object:
    """Return a value that changes with a loaded plug-in's files, and with any package's version."""
    from importlib.metadata import distributions  # slow to load

    if name in _functions:
        return os.urandom(16)  # it may read any variable, so nothing kept can be trusted
    entry = installed(kind)[name]
    top = sys.modules[entry.module.partition(".")[0]]
    if folders := getattr(top, "__path__", None):
        files = [path for folder in folders for path in Path(folder).rglob("[!.]*")]
    else:  # a lone module may import those beside it
        files = [Path(str(top.__file__)), *Path(str(top.__file__)).parent.glob("*.py")]
    contents = [
        hashlib.sha256(path.read_bytes()).digest()
        for path in sorted(files)
        if path.is_file() and path.suffix != ".pyc"
    ]
    return entry.value, contents, sorted(f"{each.name} {each.version}" for each in distributions())


def _described(pixels: NDArray[np.uint8]) -> str:
    return "a picture" if pixels.any() else "a black picture"
