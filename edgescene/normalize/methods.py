"""The choices of `--normalize`."""

import cmath
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.border import border_of, inside_bars, may_hold_a_picture
from edgescene.core.frame import Frame
from edgescene.core.homography import MIRROR, QUARTER_TURNS, axes, full_frame_view
from edgescene.normalize.plugin import PluginViews
from edgescene.normalize.published import affine, baselines, tilt
from edgescene.normalize.resample import upright_pixels
from edgescene.util import plugins

_SQUARE = 0.03  # radians within which an outline is parallel to the frame; set by eye
_PROXY_SIDE = 320


class Use(Enum):
    """What a model does with a normalizer's views."""

    AVERAGE = "their scores are averaged"
    CHOOSE = "they are four quarter turns, and the upright one is chosen"
    LEVEL = "there is one, which is turned back if the camera is rolled"


class Candidates(NamedTuple):
    """The views that a normalizer proposes for a frame, and what to do with them."""

    views: Matrix  # (count, 3, 3)
    use: Use


Normalizer = Callable[[Frame], Candidates]


def _by_outline(frame: Frame, only_if_sure: bool) -> Candidates:
    border = border_of(frame)
    if border and not (only_if_sure and frame.is_reshaped):
        if (inside := inside_bars(frame, border)) is not None:
            upright = inside if frame.orientation is None else inside @ frame.orientation
            return Candidates(upright[None], Use.LEVEL)
        if not only_if_sure or may_hold_a_picture(frame, border):
            from edgescene.normalize.outline.view import outline_view  # OpenCV is slow to load

            if (view := outline_view(frame, border, only_if_sure)) is not None:
                return _turns_of(frame, view)
    return Candidates(full_frame_view(frame)[None], Use.LEVEL)


def _turns_of(frame: Frame, view: Matrix) -> Candidates:
    """A picture that lies square in the frame is most likely upright in it, as with a border."""
    mirrored = frame.orientation is not None and np.linalg.det(frame.orientation) < 0
    turns = (view @ MIRROR if mirrored else view) @ QUARTER_TURNS
    right, down = axes(frame, full_frame_view(frame))
    for turn in turns:
        across, along = axes(frame, turn)
        if max(abs(cmath.phase(across / right)), abs(cmath.phase(along / down))) < _SQUARE:
            return Candidates(turn[None], Use.LEVEL)
    return Candidates(turns, Use.CHOOSE)


def _published(views: Callable[[Frame], Matrix]) -> Normalizer:
    return _as_mounted(lambda frame: Candidates(views(frame), Use.AVERAGE))


def _projective(frame: Frame, search: bool) -> Matrix:
    from edgescene.normalize.published.projective import projective_views  # OpenCV is slow to load

    return projective_views(frame, search)


def _as_mounted(method: Normalizer) -> Normalizer:
    """Normalizers read stored pixels. With a region or a lens, they get a small upright copy."""

    def normalize(frame: Frame) -> Candidates:
        if not frame.is_reshaped:
            return method(frame)
        proxy = Frame.from_rgb(upright_pixels(frame, _PROXY_SIDE))
        views, use = method(proxy)
        in_unit_square = np.linalg.solve(full_frame_view(proxy), views)
        return Candidates(full_frame_view(frame) @ in_unit_square, use)

    return normalize


NORMALIZERS: dict[str, Normalizer] = {
    "auto": lambda frame: _by_outline(frame, only_if_sure=True),
    "none": lambda frame: Candidates(full_frame_view(frame)[None], Use.AVERAGE),
    "outline": _as_mounted(lambda frame: _by_outline(frame, only_if_sure=False)),
    "affine": _published(affine.affine_views),
    "affine-icip": _published(affine.icip_views),
    "projective": _published(lambda frame: _projective(frame, search=False)),
    "projective-search": _published(lambda frame: _projective(frame, search=True)),
    "xsr-reiss": _published(baselines.reiss_views),
    "xys-rothe": _published(baselines.rothe_views),
    "xys-zhang": _published(baselines.zhang_views),
    "xys-dong": _published(baselines.dong_views),
    "rsr-pei": _published(baselines.pei_views),
    "tilt": _published(tilt.tilt_views),
}
DEFAULT_NORMALIZER = "auto"


def normalizer(name: str) -> Normalizer:
    """Return the normalizer of a name: a function from a frame to its `Candidates`.

    >>> normalizer("none")(Frame.from_rgb(np.zeros((480, 640, 3), np.uint8))).views.tolist()
    [[[640.0, 0.0, 0.0], [0.0, 480.0, 0.0], [0.0, 0.0, 1.0]]]
    """
    if name in NORMALIZERS:
        return NORMALIZERS[name]
    views = PluginViews(name if plugins.is_plugin(name) else normalizer_name(name))
    return lambda frame: Candidates(views(frame), Use.AVERAGE)


def normalizer_name(name: str) -> str:
    """Return a name as a model holds it, so a plug-in's with its package, or raise `ValueError`."""
    if found := name if name in NORMALIZERS else plugins.full_name("normalizer", name):
        return found
    choices = ", ".join([*NORMALIZERS, *plugins.installed("normalizer")])
    raise plugins.UnknownNameError(f"no normalizer is called {name!r}; choose from {choices}")
