"""The Cython kernels against the library calls that they replace."""

import cv2
import numpy as np
from skimage.measure import moments_central

from benchmarks.timing import interleaved, report
from edgescene import Frame
from edgescene.core.homography import full_frame_view, rolled
from edgescene.normalize.published.affine import affine_matrices
from edgescene.normalize.resample import resample

_SIZE = 160
_MEAN, _DEVIATION = np.float32([123.7, 116.3, 103.5]), np.float32([58.4, 57.1, 57.4])


def preparation(rgb: np.ndarray) -> None:
    """Time the preparation of a network's input against OpenCV's."""

    def shrunk() -> np.ndarray:
        return cv2.resize(rgb, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)

    def planar() -> np.ndarray:
        return np.ascontiguousarray(shrunk().transpose(2, 0, 1), np.float32)

    def standardized() -> np.ndarray:
        return np.ascontiguousarray(((shrunk() - _MEAN) / _DEVIATION).transpose(2, 0, 1))

    out = np.empty((3, _SIZE, _SIZE), np.float32)
    frames = {
        "RGB": Frame.from_rgb(rgb),
        "RGBX": Frame.from_rgb(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)),
        "YUV420": Frame.from_yuv420(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)),
    }
    tilted = full_frame_view(frames["RGB"]) @ rolled(0.4)
    baseline = "cv2.resize(INTER_AREA), NumPy scales and transposes"
    contenders = {
        baseline: standardized,
        "cv2.resize(INTER_AREA), NumPy only transposes": planar,
        **{
            f"edgescene, {name}": lambda frame=frame: resample(frame, full_frame_view(frame), out)
            for name, frame in frames.items()
        },
        "edgescene, RGB, warped": lambda: resample(frames["RGB"], tilted, out),
    }
    report(f"Frame preparation, {_size(rgb)}", interleaved(contenders, 200), baseline)
    gap = np.abs(contenders["edgescene, RGB"]() - planar())
    print(f"Difference from OpenCV, in levels of 255: mean {gap.mean():.2f}, most {gap.max():.2f}")


def affine(rgb: np.ndarray) -> None:
    """Time affine normalization against scikit-image's moments."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    floats, frame = grey.astype(np.float64), Frame.from_rgb(rgb)
    yuv = Frame.from_yuv420(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420))
    baseline = "skimage moments_central(order=4), grey uint8"
    contenders = {
        baseline: lambda: moments_central(grey, order=4),
        "skimage moments_central(order=4), grey float64": lambda: moments_central(floats, order=4),
        "edgescene, all eight matrices, RGB": lambda: affine_matrices(frame),
        "edgescene, all eight matrices, YUV420": lambda: affine_matrices(yuv),
    }
    report(f"Affine normalization, {_size(rgb)}", interleaved(contenders, 200), baseline)


def _size(rgb: np.ndarray) -> str:
    return f"{rgb.shape[1]}x{rgb.shape[0]}"
