"""A run of `normalize`: pictures and videos, saved as the network would see them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from edgescene.batch.job import Progress
from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.frame import Frame
from edgescene.core.homography import axes, full_frame_view, shape
from edgescene.errors import IncompleteVideoError, OutputError
from edgescene.features.orientation import mean_roll, orient
from edgescene.model.model import Model
from edgescene.normalize.methods import Candidates, Use, normalizer
from edgescene.normalize.resample import fitted, rendered
from edgescene.outputs.sound import Sound
from edgescene.outputs.video_writer import CONTAINERS, check_video_name, write_video
from edgescene.sources.discovery import is_still
from edgescene.sources.images.reader import read_image
from edgescene.sources.video.reader import Video
from edgescene.timeline.roll import seems_upside_down
from edgescene.util.atomic import replacing

_PICTURE_FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".webp": "WEBP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".bmp": "BMP",
}
_LONGEST_SIDE = 4096
_TILE, _GAP, _TILES_A_ROW = 200, 8, 4


def output_name(source: Path) -> str:
    """Return the source's name, with a suffix added if its own format cannot be written."""
    known, usual = (_PICTURE_FORMATS, ".png") if is_still(source) else (CONTAINERS, ".mp4")
    return source.name if source.suffix.lower() in known else source.name + usual


def check_name(source: Path, target: Path) -> None:
    """Raise `OutputError` unless `target` has a suffix under which `source` can be written."""
    if not is_still(source):
        check_video_name(target)
    elif target.suffix.lower() not in _PICTURE_FORMATS:
        raise OutputError(f"{target}: a picture's name must end in {', '.join(_PICTURE_FORMATS)}")


@dataclass(frozen=True)
class NormalizedWriter:
    """Renders frames through a model's normalizer and mount.

    Attributes:
        sheet: make a contact sheet, which shows the input beside all of its views.
        size: the pixels along the longer side, or along a tile of the sheet.
    """

    model: Model
    sheet: bool = False
    size: int | None = None
    video_fps: float | None = None
    track: int | None = None

    def write(self, source: Path, target: Path, progress: Progress) -> None:
        """Normalize one picture or video."""
        if not is_still(source):
            with Video(source, self.video_fps, track=self.track) as video, Sound(video) as sound:
                if self.video_fps and not video.raw_rate:
                    video.note("has timestamps of its own, so --video-fps is not used")
                errors: list[IncompleteVideoError] = []
                write_video(target, self._frames(video, errors, progress), video.rate, sound)
            for error in errors:
                raise error
            return
        check_name(source, target)
        pixels, _ = self.picture(read_image(source))
        format = _PICTURE_FORMATS[target.suffix.lower()]
        quality = {"quality": 92} if format in ("JPEG", "WEBP") else {}
        with replacing(target) as draft:
            Image.fromarray(pixels).save(draft, format, **quality)

    def picture(
        self, frame: Frame, roll: float | None = None, size: tuple[int, int] | None = None
    ) -> tuple[Pixels, complex]:
        """Return a frame's normalized RGB pixels, and its roll vector.

        `roll` is in degrees, if it is known. `size` forces a width and height.
        """
        frame = self.model.mount.apply(frame)
        candidates = normalizer(self.model.method)(frame)
        view, up = self._upright_view(frame, candidates, roll)
        if self.sheet:
            others = [other for other in candidates.views if not np.allclose(other, view)]
            views = [view, *(others if candidates.use is not Use.LEVEL else [])]
            return _sheet(frame, views, self.size or _TILE), up
        width, height = shape(frame, view)
        if self.model.method != "none" and candidates.use is not Use.LEVEL:
            # Nothing tells the shape that a distorted picture once had, so it keeps only its area.
            width = height = math.sqrt(_area(frame, view))
        scale = self.size / max(width, height) if self.size else 1
        size = size or fitted(width * scale, height * scale, _LONGEST_SIDE)
        return rendered(frame, view, *size), up

    def _upright_view(
        self, frame: Frame, candidates: Candidates, roll: float | None
    ) -> tuple[Matrix, complex]:
        if candidates.use is Use.AVERAGE:
            return candidates.views[0], 0j  # none is preferred, so the network is not asked
        network = self.model.observer.orientation_network
        views, outputs = orient(frame, candidates, network, roll and math.radians(roll))
        up = mean_roll(frame, views, outputs)
        # A classifier can average over both views, but a picture has to commit to one, and snow
        # can look like sky.
        return views[0 if seems_upside_down(up) else -1], up

    def _frames(
        self, video: Video, errors: list[IncompleteVideoError], progress: Progress
    ) -> Iterator[tuple[float, Frame]]:
        tracker, size = self.model.roll_tracker(), None
        try:
            for frame in video.samples():
                pixels, up = self.picture(frame, tracker.expected(), size)
                size = pixels.shape[1], pixels.shape[0]
                tracker.feed(frame.time, up)
                progress(video.share_read())
                yield frame.time, Frame.from_rgb(pixels)
        except IncompleteVideoError as error:
            errors.append(error)  # what could be read is still written


def _area(frame: Frame, view: Matrix) -> float:
    right, down = axes(frame, view)
    return abs((right.conjugate() * down).imag)


def _sheet(frame: Frame, views: list[Matrix], side: int) -> Pixels:
    """The input, and to its right the views, with the one that is used first."""
    rows, columns = -(-len(views) // _TILES_A_ROW), min(len(views), _TILES_A_ROW)
    step = side + _GAP
    sheet = Image.new("RGB", (_GAP + step * (columns + 1) + _GAP, _GAP + step * rows), "white")
    width, height = shape(frame, full_frame_view(frame))
    width, height = fitted(width * side, height * side, side)
    original = Image.fromarray(rendered(frame, full_frame_view(frame), width, height))
    sheet.paste(original, (_GAP + (side - width) // 2, _GAP + (side - height) // 2))
    for index, view in enumerate(views):
        row, column = divmod(index, _TILES_A_ROW)
        tile = Image.fromarray(rendered(frame, view, side, side))
        sheet.paste(tile, (2 * _GAP + step * (column + 1), _GAP + step * row))
    return np.asarray(sheet)
