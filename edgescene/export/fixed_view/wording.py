"""How a region that was found is shown, so that it can be given back as `--region`."""

import numpy as np

from edgescene.core.frame import Frame
from edgescene.core.homography import transform_points
from edgescene.core.mount import KeptMount, Mount
from edgescene.core.region import checked_region, region_text


def found_region_text(region: tuple[float, ...], mount: KeptMount) -> str:
    """Take a region of the mounted picture, and write it for the picture that the camera gives.

    >>> found_region_text((0, 0, 0.25, 0.5), Mount(rotate=180).kept())
    '0.75,0.5,1,1'
    """
    if mount.has_lens or mount.rotate % 90:  # it would depend on the lens's file or the shape
        return f"{region_text(region)} after straightening"
    frame = Mount(mount.rotate, mount.flip).apply(Frame.from_rgb(np.zeros((2, 2, 3), np.uint8)))
    if frame.orientation is None:
        return region_text(region)
    corners = transform_points(frame.orientation, np.reshape(checked_region(region), (4, 2)))
    corners = corners.round(6).clip(0, 1) + 0  # which is never -0
    return region_text([corners.min(axis=0), corners.max(axis=0)])
