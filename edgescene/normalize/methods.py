"""The choices of `--normalize`."""

from collections.abc import Callable

from edgescene.normalize.affine import affine_views
from edgescene.normalize.views import whole
from edgescene.sources.frame import Frame, Matrix

# A frame in; out come the views, shape (count, 3, 3), whose scores are averaged.
Normalizer = Callable[[Frame], Matrix]

NORMALIZERS: dict[str, Normalizer] = {
    "none": lambda frame: whole(frame)[None],
    "affine": affine_views,
}
DEFAULT_NORMALIZER = "none"


def normalizer(name: str) -> Normalizer:
    if name not in NORMALIZERS:
        raise ValueError(f"no normalizer is called {name!r}; choose from {', '.join(NORMALIZERS)}")
    return NORMALIZERS[name]
