from edgescene.core.arrays import Matrix, Pixels, PlanarRgb
from edgescene.core.frame import Lens

def resample_packed(
    pixels: Pixels, blue_first: bool, blank: int, view: Matrix, lens: Lens | None, out: PlanarRgb
) -> None: ...
def resample_yuv(
    y: Pixels,
    u: Pixels,
    v: Pixels,
    red: float,
    blue: float,
    full_range: bool,
    view: Matrix,
    lens: Lens | None,
    out: PlanarRgb,
) -> None: ...
def contrast(picture: PlanarRgb) -> float: ...
def gaps(first: PlanarRgb, second: PlanarRgb) -> tuple[float, float]: ...
