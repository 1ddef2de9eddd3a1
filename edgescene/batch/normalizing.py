"""Pictures and videos as a normalizer leaves them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.frame import Frame
from edgescene.core.homography import axes, full_frame_view, shape
from edgescene.errors import IncompleteVideoError, OutputError
from edgescene.model.model import Model
from edgescene.normalize.methods import Use, normalizer
from edgescene.normalize.resample import fitted, rendered
from edgescene.outputs.sound import Sound
from edgescene.outputs.video_writer import CONTAINERS, check_video_name, write_movie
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
    """Its own, if we can write that format. A suffix is added, so that no two names clash."""
    known, usual = (_PICTURE_FORMATS, ".png") if is_still(source) else (CONTAINERS, ".mp4")
    return source.name if source.suffix.lower() in known else source.name + usual


def check_name(source: Path, target: Path) -> None:
    """Raise `OutputError` unless `target` has a suffix under which `source` can be written."""
    if not is_still(source):
        check_video_name(target)
    elif target.suffix.lower() not in _PICTURE_FORMATS:
        raise OutputError(f"{target}: a picture's name must end in {', '.join(_PICTURE_FORMATS)}")


@dataclass(frozen=True)
class Normalized:
    """By the model's method and mount. A `sheet` shows the input beside all of its views."""

    model: Model
    sheet: bool = False
    size: int | None = None
    video_fps: float | None = None
    track: int | None = None

    def write(self, source: Path, target: Path, progress: Callable[[float], None]) -> None:
        """Normalize one picture or video."""
        if not is_still(source):
            with Video(source, self.video_fps, track=self.track) as video, Sound(video) as sound:
                faults: list[IncompleteVideoError] = []
                write_movie(target, self._frames(video, faults, progress), video.rate, sound)
            for fault in faults:
                raise fault
            return
        check_name(source, target)
        pixels, _ = self.picture(read_image(source))
        with replacing(target) as draft:
            Image.fromarray(pixels).save(
                draft, _PICTURE_FORMATS[target.suffix.lower()], **_quality(target)
            )

    def picture(
        self, frame: Frame, roll: float | None = None, size: tuple[int, int] | None = None
    ) -> tuple[Pixels, complex]:
        """And which way was up in the frame."""
        frame = self.model.mount.apply(frame)
        candidates = normalizer(self.model.method)(frame)
        view, up = candidates.views[0], 0j
        if candidates.use is not Use.AVERAGE:
            frame_features = self.model.observer.extract(
                frame, None if roll is None else math.radians(roll)
            )
            is_doubtful = candidates.use is Use.LEVEL and seems_upside_down(frame_features.up)
            is_doubtful &= not self.model.manifest.tells_upside_down
            view, up = frame_features.views[0 if is_doubtful else -1], frame_features.up
        if self.sheet:
            others = [each for each in candidates.views if not np.allclose(each, view)]
            views = [view, *(others if candidates.use is not Use.LEVEL else [])]
            return _sheet(frame, views, self.size or _TILE), up
        width, height = shape(frame, view)
        if self.model.method != "none" and candidates.use is not Use.LEVEL:
            # Nothing tells the shape that a distorted picture once had, so it keeps only its area.
            width = height = math.sqrt(_area(frame, view))
        scale = self.size / max(width, height) if self.size else 1
        return rendered(
            frame, view, *size or fitted(width * scale, height * scale, _LONGEST_SIDE)
        ), up

    def _frames(
        self, video: Video, faults: list[IncompleteVideoError], progress: Callable[[float], None]
    ) -> Iterator[tuple[float, Pixels]]:
        tracker, size = self.model.roll_tracker(), None
        try:
            for frame in video.samples():
                pixels, up = self.picture(frame, tracker.expected(), size)
                size = pixels.shape[1], pixels.shape[0]
                tracker.feed(frame.time, up)
                progress(video.share_read())
                yield frame.time, pixels
        except IncompleteVideoError as fault:
            faults.append(fault)  # what could be read is still written


def _quality(target: Path) -> dict[str, int]:
    return {"quality": 92} if _PICTURE_FORMATS[target.suffix.lower()] in ("JPEG", "WEBP") else {}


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
