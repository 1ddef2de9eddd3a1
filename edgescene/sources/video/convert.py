"""From a frame that FFmpeg decoded to ours, without copying pixels where that is possible."""

from typing import NamedTuple, Self

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.plane import VideoPlane

from edgescene.core.arrays import Matrix, Pixels
from edgescene.core.frame import Frame, Transfer, YuvCoding, YuvStandard, about_centre
from edgescene.sources.hdr import TRANSFERS

_PLANAR_8_BIT = {f"yuv{j}{sampling}p" for j in ("", "j") for sampling in (411, 420, 422, 440, 444)}
# FFmpeg's AVColorSpace and AVColorRange. Like FFmpeg, we read an unstated standard as BT.601.
_STANDARDS: dict[int, YuvStandard] = {1: "bt709", 9: "bt2020", 10: "bt2020"}
_FULL_RANGE = 2


class Display(NamedTuple):
    """How a stream's pictures are meant to be shown."""

    orientation: Matrix | None
    pixel_aspect: float
    transfer: Transfer

    @classmethod
    def of(cls, stream: av.VideoStream, first: av.VideoFrame) -> Self:
        """Read it from a stream and its first frame."""
        transfer = TRANSFERS.get(stream.codec_context.color_trc, "sdr")
        return cls(_orientation(first), float(stream.sample_aspect_ratio or 1), transfer)


def to_frame(decoded: av.VideoFrame, time: float, display: Display) -> Frame:
    """Wrap a decoded frame, converting its pixels only if they are not 8-bit planar YUV."""
    orientation, aspect, transfer = display
    layout = decoded.format
    if layout.is_rgb or layout.has_palette or len(layout.components) < 3:
        pixels = np.asarray(decoded.to_ndarray(format="rgb24"), np.uint8)
        coding = YuvCoding("bt601" if transfer == "sdr" else "bt2020", True, transfer)
        return Frame((pixels,), "rgb", time, coding, orientation, None, aspect)
    full_range = decoded.color_range == _FULL_RANGE or layout.name.startswith("yuvj")
    coding = YuvCoding(_STANDARDS.get(decoded.colorspace, "bt601"), full_range, transfer)
    if layout.name not in _PLANAR_8_BIT:
        same = decoded.color_range
        decoded = decoded.reformat(format="yuv420p", src_color_range=same, dst_color_range=same)
    return Frame(
        tuple(map(_pixels, decoded.planes)), "yuv", time, coding, orientation, None, aspect
    )


def _orientation(decoded: av.VideoFrame) -> Matrix | None:
    """The turn or mirror that the display matrix asks for, as `Frame.orientation`."""
    # `decoded.side_data` would tie the frame into a cycle, and its megabytes would linger.
    display = SideDataContainer(decoded).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if display is None:
        return None
    # FFmpeg multiplies row vectors, stored to upright. For a turn or a mirror, the same numbers
    # take column vectors from upright to stored.
    linear = np.frombuffer(memoryview(display), np.int32).reshape(3, 3)[:2, :2].astype(np.float64)
    diagonal = np.eye(2, dtype=bool)
    turned = abs(linear[0, 1]) > abs(linear[0, 0])
    return about_centre(np.where(linear < 0, -1, 1) * (diagonal != turned))


def _pixels(plane: VideoPlane) -> Pixels:
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, abs(plane.line_size))
    return rows[:, : plane.width, None]
