"""Tells a small computer what kind of place its camera sees."""

from importlib import import_module
from typing import TYPE_CHECKING

from edgescene.version import __version__ as __version__

if TYPE_CHECKING:
    from edgescene.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # On first use, so that the command can set up its process before NumPy loads.
        if name == "__all__" or name in __dir__():
            return getattr(import_module("edgescene.api"), name)
        raise AttributeError(f"module 'edgescene' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(import_module("edgescene.api").__all__)
