"""Random views of a training picture, as a cheap camera in an awkward place might give them."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Window = NDArray[np.float64]
_CORNERS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])


def random_window(random: np.random.Generator, rolled_share: float) -> Window:
    """A 2x3 matrix from the view to the picture, both running from -1 to 1. No blank corners."""
    rolled = random.random() < rolled_share
    angle = random.uniform(-np.pi, np.pi) if rolled else random.normal(0, 0.04)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    # Frames reach the network squashed to a square, so widths from 3:4 to 16:9 must look familiar.
    aspect = np.exp(random.uniform(-0.25, 0.35))
    linear = turn @ np.diag([random.choice([-1, 1]) * aspect, 1])
    reach = np.abs(linear @ _CORNERS).max(axis=1)
    zoom = random.uniform(0.85 if rolled else 0.65, 1) / reach.max()
    shift = random.uniform(-1, 1, 2) * (1 - zoom * reach)
    return np.column_stack([zoom * linear, shift])


def look_through(picture: Pixels, window: Window, size: int) -> Pixels:
    """The square view of a square picture through a window."""
    side = picture.shape[0]
    linear = window[:, :2] * side / size
    shift = (window[:, 2] + 1) * side / 2 - 0.5 - linear @ np.full(2, (size - 1) / 2)
    view = cv2.warpAffine(
        picture,
        np.column_stack([linear, shift]),
        (size, size),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(view, np.uint8)


def degrade(view: Pixels, random: np.random.Generator, grey_share: float) -> Pixels:
    """Vary exposure and white balance; sometimes add blur, dim noise or JPEG damage."""
    pixels = view.astype(np.float32)
    pixels *= (np.exp(random.normal(0, 0.12)) * random.normal(1, 0.03, 3)).astype(np.float32)
    damage = random.choice(["none", "blur", "dim", "jpeg"], p=[0.79, 0.07, 0.07, 0.07])
    if damage == "blur":
        pixels[:] = cv2.blur(pixels, random.integers(1, 6, 2).tolist())
    elif damage == "dim":
        pixels *= random.uniform(0.2, 0.7)
        pixels += random.uniform(1, 8) * random.standard_normal(pixels.shape, np.float32)
    if random.random() < grey_share:
        pixels[:] = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None]
    view = pixels.clip(0, 255).astype(np.uint8)
    if damage == "jpeg":
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(15, 60))]
        view = np.asarray(cv2.imdecode(cv2.imencode(".jpg", view, quality)[1], cv2.IMREAD_COLOR))
    return view
