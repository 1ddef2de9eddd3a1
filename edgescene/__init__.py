"""Tells a small computer what kind of place its camera sees."""

from importlib import import_module

from edgescene.errors import needing_extra
from edgescene.version import __version__ as __version__

# These need the export extra, and so are not in `__all__`.
_TEACHING = {
    "Recipe": "edgescene.export.recipe",
    "teach": "edgescene.export.teach",
    "evaluate_recipe": "edgescene.evaluate.evaluation",
}


def __getattr__(name: str) -> object:
    # On first use, so that the command can set up its process before NumPy loads.
    if name in _TEACHING:
        with needing_extra(f"edgescene.{name}", "export"):
            return getattr(import_module(_TEACHING[name]), name)
    if name == "__all__" or name in __dir__():
        return getattr(import_module("edgescene.api"), name)
    raise AttributeError(f"module 'edgescene' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(import_module("edgescene.api").__all__)
