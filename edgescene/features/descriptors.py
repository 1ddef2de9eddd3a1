"""The classic descriptors and those of plug-ins, by their names in `--features`."""

from collections.abc import Callable

import numpy as np

from edgescene.core.arrays import Arrays, Features, Pixels
from edgescene.features import encoders
from edgescene.features.classic import centrist, gist, hmax, lbp
from edgescene.features.encoders import Encoder
from edgescene.features.grey import SIZE, grey_square
from edgescene.features.local import hog, moments, scattering, sift, surf
from edgescene.features.patches import Patches
from edgescene.features.plugin import open_descriptor
from edgescene.sources.loading import AnyPicture
from edgescene.util import plugins

LocalFeature = Callable[[Pixels], Patches]

LOCAL_FEATURES: dict[str, LocalFeature] = {
    "sift": sift.sift,
    "hog": hog.hog,
    "surf": surf.surf,
    "moment": moments.moments,
    "scattering": scattering.scattering,
}
ENCODERS: dict[str, type[Encoder]] = {
    "spm": encoders.Spm,
    "scspm": encoders.ScSpm,
    "llc": encoders.Llc,
    "fv": encoders.FisherVector,
}
FIXED: dict[str, Callable[[Pixels], Features]] = {
    "gist": gist.gist,
    "lbp": lbp.lbp,
    "lbp-uniform": lbp.uniform_lbp,
    "lbp-hf": lbp.lbp_hf,
    "plbp": lbp.pyramid_lbp,
}
# A local feature, and an encoder that first learns a codebook from the training pictures.
LEARNT: dict[str, tuple[LocalFeature, type[Encoder]]] = {
    "centrist": (centrist.census_blocks, centrist.SpatialPca),
    "hmax": (hmax.c1_patches, hmax.Prototypes),
    **{
        f"{first}-{second}": (local, encoder)
        for first, local in LOCAL_FEATURES.items()
        for second, encoder in ENCODERS.items()
    },
}
NAMES = (*FIXED, *LEARNT)


class Descriptor:
    """A descriptor by its name: called on a picture, it returns a vector (width,).

    Threads may share it.

    >>> Descriptor("lbp-uniform")(np.zeros((480, 640, 3), np.uint8)).shape
    (59,)
    """

    def __init__(self, name: str, arrays: Arrays | None = None) -> None:
        """`arrays` are what a model keeps of it, such as what its encoder has learnt."""
        if name not in NAMES:
            self.name = name if plugins.is_plugin(name) else _plugin_called(name)
            self.describe, self.arrays = open_descriptor(self.name, arrays or {})
            self.width = len(self.arrays["sample"])
            return
        if name in LEARNT and not arrays:
            raise ValueError(f"{name} needs a dictionary, which SceneFeatures or `export` learns")
        self.name, self.arrays = name, dict(arrays or {})
        noise = np.random.default_rng(0).integers(0, 256, (SIZE, SIZE), np.uint8)
        try:
            self.describe = FIXED[name] if name in FIXED else _encoding(name, self.arrays)
            with np.errstate(all="ignore"):
                trial = self.describe(noise)
        except (IndexError, TypeError, ValueError) as error:
            raise ValueError(f"the arrays of {name} do not fit it: {error}") from error
        if trial.ndim != 1 or not np.isfinite(trial).all():
            raise ValueError(f"the arrays of {name} give no features")
        self.width = len(trial)

    def __call__(self, picture: AnyPicture) -> Features:
        """Describe anything that `Model.classify` takes."""
        return self.describe(grey_square(picture))

    def describe_each(self, greys: Pixels) -> Features:
        """Describe grey squares (count, 256, 256) as rows (count, width)."""
        return np.array([*map(self.describe, greys)], np.float32).reshape(len(greys), self.width)


def _plugin_called(name: str) -> str:
    if found := plugins.full_name("descriptor", name):
        return found
    choices = ", ".join([*NAMES, *plugins.installed("descriptor")])
    raise ValueError(f"no descriptor is called {name!r}; choose from {choices}")


def _encoding(name: str, arrays: Arrays) -> Callable[[Pixels], Features]:
    local, kind = LEARNT[name]
    encoder = kind(**arrays)
    return lambda grey: encoder(local(grey))
