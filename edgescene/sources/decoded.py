"""From a frame that FFmpeg decoded to ours, without copying pixels where that is possible."""

import av
import numpy as np
from av.video.plane import VideoPlane

from edgescene.sources.frame import Frame, Matrix, Pixels, YuvCoding, YuvStandard, about_centre

_PLANAR_8_BIT = {f"yuv{j}{sampling}p" for j in ("", "j") for sampling in (411, 420, 422, 440, 444)}
# FFmpeg's AVColorSpace and AVColorRange. Like FFmpeg, we read an unstated standard as BT.601.
_STANDARDS: dict[int, YuvStandard] = {1: "bt709", 9: "bt2020", 10: "bt2020"}
_FULL_RANGE = 2


def to_frame(decoded: av.VideoFrame, time: float, orientation: Matrix | None) -> Frame:
    layout = decoded.format
    if layout.is_rgb or layout.has_palette or len(layout.components) < 3:
        pixels = np.asarray(decoded.to_ndarray(format="rgb24"), np.uint8)
        return Frame((pixels,), "rgb", time, orientation=orientation)
    full_range = decoded.color_range == _FULL_RANGE or layout.name.startswith("yuvj")
    coding = YuvCoding(_STANDARDS.get(decoded.colorspace, "bt601"), full_range)
    if layout.name not in _PLANAR_8_BIT:
        same = decoded.color_range
        decoded = decoded.reformat(format="yuv420p", src_color_range=same, dst_color_range=same)
    return Frame(tuple(map(_pixels, decoded.planes)), "yuv", time, coding, orientation)


def orientation_of(decoded: av.VideoFrame) -> Matrix | None:
    """The turn or mirror that the display matrix asks for, as `Frame.orientation`.

    Ask once per video: reading side data ties the frame into a cycle that is slow to be freed.
    """
    display = decoded.side_data.get("DISPLAYMATRIX")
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
