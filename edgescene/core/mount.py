"""How a camera sits, and its lens. It all becomes part of the frame's one warp."""

import dataclasses
import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame, about_centre
from edgescene.core.homography import (
    CORNERS,
    MIRROR,
    QUARTER_TURNS,
    full_frame_view,
    homography_from_corners,
    shape,
    transform_points,
    turned,
)
from edgescene.core.region import checked_region
from edgescene.errors import SettingsError

if TYPE_CHECKING:
    from edgescene.core.lens import Calibration

Flip = Literal["horizontal", "vertical"]
_FLIPS = {None: np.eye(3), "horizontal": MIRROR, "vertical": about_centre([[1, 0], [0, -1]])}


@dataclass(frozen=True)
class Mount:
    """How a camera is mounted: its rotation, mirroring, region of interest and lens.

    They apply from the last attribute to the first, after a file's own orientation.

    >>> frame = Mount(rotate=90).apply(Frame.from_rgb(np.zeros((480, 640, 3), np.uint8)))
    >>> shape(frame, full_frame_view(frame))
    (480.0, 640.0)

    Attributes:
        rotate: degrees to turn the picture clockwise. No blank corner is left.
        flip: `horizontal` exchanges left and right, and `vertical` top and bottom.
        region: x and y of the top left, top right, bottom right and bottom left corners of the part
            to look at, from 0 to 1 across the picture as the camera gives it. Four pairs, or an
            array, will do too, and so will a box: left, top, right and bottom.
        lens: an OpenCV or ROS calibration file.
        region_last: the region applies after the others, to the picture that they make. That is
            where `export` finds one.
    """

    rotate: float = 0.0
    flip: Flip | None = None
    region: tuple[float, ...] | None = None
    lens: Path | None = None
    region_last: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.rotate, Real):
            raise TypeError(f"rotate must be a number of degrees, not {self.rotate!r}")
        if not math.isfinite(self.rotate):
            raise ValueError(f"rotate must be a number of degrees, not {self.rotate}")
        if self.flip not in _FLIPS:
            raise ValueError(f"flip must be horizontal or vertical, not {self.flip!r}")
        # One form for each, so that mounts can be compared, hashed and stored.
        object.__setattr__(self, "rotate", float(self.rotate))
        if self.region is not None:
            object.__setattr__(self, "region", checked_region(self.region))
        if self.lens is not None:
            object.__setattr__(self, "lens", Path(self.lens))
        _ = self._calibration  # a bad file is reported now, and not at the first frame

    def apply(self, frame: Frame) -> Frame:
        """Return the frame with the mount in its orientation and lens. No pixel is copied."""
        if not (self.rotate or self.flip or self.region or self.lens):
            return frame
        if isinstance(frame, RecordedFrame):
            return self._apply_to_recorded(frame)
        if self.region_last:
            before, region = self._steps
            return region.apply(before.apply(frame))
        orientation = np.eye(3) if frame.orientation is None else frame.orientation
        calibration = self._calibration
        if calibration:
            calibration.check(frame)
            frame = dataclasses.replace(frame, lens=calibration.lens)
        if self.region:
            corners = transform_points(orientation, np.reshape(self.region, (4, 2)))
            orientation = homography_from_corners(
                calibration.straightened(corners) if calibration else corners
            )
        elif calibration:
            orientation = calibration.field @ orientation
        quarters = round(self.rotate / 90)
        orientation = orientation @ _FLIPS[self.flip] @ QUARTER_TURNS[-quarters % 4]
        frame = dataclasses.replace(frame, orientation=orientation)
        if rest := math.radians(self.rotate - 90 * quarters):
            width, height = shape(frame, full_frame_view(frame))
            frame = dataclasses.replace(
                frame, orientation=orientation @ _inside(-rest, width / height)
            )
        return frame

    def over(self, kept: "KeptMount | None") -> "Mount":
        """Return this mount, with what it leaves unsaid taken from a model's or a recording's.

        >>> kept = Mount(rotate=180, region=(0, 0, 0.5, 0.5)).kept()
        >>> Mount(region=(0, 0, 1, 1)).over(kept) == Mount(rotate=180, region=(0, 0, 1, 1))
        True
        """
        if kept is None:
            return self
        chosen = self if self.region else kept
        rotate, flip = self.rotate or kept.rotate, self.flip or kept.flip
        return Mount(rotate, flip, chosen.region, self.lens, chosen.region_last)

    def without_region(self) -> "Mount":
        """Return the same mount, looking at the whole picture."""
        return dataclasses.replace(self, region=None)

    def kept(self) -> "KeptMount":
        """Return what a file keeps of it."""
        return KeptMount(self.rotate, self.flip, self.region, self.region_last, bool(self.lens))

    def identity(self) -> object:
        """Return what is equal for mounts that do the same, wherever their lens files lie."""
        return self.kept(), self._calibration and self._calibration.lens

    def _apply_to_recorded(self, recorded: "RecordedFrame") -> Frame:
        """Nothing is applied twice. A mount that differs starts from the camera's own picture."""
        had, wanted = recorded.mount, self.over(recorded.mount)
        frame = Frame(recorded.planes, recorded.format, recorded.time, shrunk=recorded.shrunk)
        if dataclasses.replace(wanted.kept(), has_lens=had.has_lens or bool(self.lens)) == had:
            return frame
        if self.region_last and not had.region:
            before, region = self._steps
            return region.apply(before._apply_to_recorded(recorded))
        if not (had.has_lens or self.lens or had.rotate % 90):
            applied = NO_MOUNT.over(had).apply(frame).orientation
            undone = np.linalg.inv(np.eye(3) if applied is None else applied)
            frame = wanted.apply(dataclasses.replace(frame, orientation=undone))
            assert frame.orientation is not None
            if np.abs(transform_points(frame.orientation, CORNERS) - 0.5).max() < 0.501:
                return frame
        raise SettingsError(
            "a picture from `record` was saved with another region, angle or lens, and lacks what"
            " this one needs; leave out the option, or record again with it"
        )

    @cached_property
    def _steps(self) -> tuple["Mount", "Mount"]:
        return Mount(self.rotate, self.flip, lens=self.lens), Mount(region=self.region)

    @cached_property
    def _calibration(self) -> "Calibration | None":
        if self.lens is None:
            return None
        from edgescene.core.lens import Calibration  # OpenCV is slow to load

        return Calibration(self.lens)


@dataclass(frozen=True)
class KeptMount:
    """A mount as a model file or a recorded picture states it, which is without the lens's file."""

    rotate: float
    flip: Flip | None
    region: tuple[float, ...] | None
    region_last: bool
    has_lens: bool

    def __post_init__(self) -> None:
        Mount(self.rotate, self.flip, self.region)  # for its checks


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordedFrame(Frame):
    """A picture that was saved with a mount applied."""

    mount: KeptMount


def _inside(angle: float, aspect: float) -> Matrix:
    """The largest turned view of the same shape that has no blank corner."""
    corners = transform_points(turned(angle, aspect, aspect, 1), CORNERS)
    reach = float(np.abs(corners - 0.5).max()) * 2
    return turned(angle, aspect, aspect / reach, 1 / reach)


NO_MOUNT = Mount()
