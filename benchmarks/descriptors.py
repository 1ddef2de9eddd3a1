"""The descriptors' speed against other libraries', and against the peer's time for a frame."""

import warnings
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from skimage import feature
from sklearn.decomposition import sparse_encode
from sklearn.exceptions import ConvergenceWarning

from benchmarks import peer
from benchmarks.timing import interleaved, report
from edgescene.export.data.codebooks import fit_descriptor
from edgescene.features.classic import gist, lbp
from edgescene.features.encoders import ScSpm
from edgescene.features.grey import grey_square
from edgescene.features.local.hog import hog
from edgescene.features.local.sift import sift
from edgescene.features.patches import unit


def against_libraries(frame: np.ndarray, data: Path) -> None:
    """Time the descriptors against other libraries' versions of them."""
    warnings.simplefilter("ignore", ConvergenceWarning)  # lasso_cd's tolerance is beyond float32
    grey = grey_square(frame)
    greys = [grey_square(each) for each in sorted((data / "scene8").glob("*/*"))[::20]]
    coder = ScSpm(**fit_descriptor("sift-scspm", greys).arrays)
    vectors = unit(coder.projected(sift(grey)))
    points = [cv2.KeyPoint(x, y, 4 / 1.5, 0) for x, y in (sift(grey).positions * 256).tolist()]
    filters = np.float32(np.concatenate([gist.transfers(scale) for scale in range(4)]))

    def skimage_lbp() -> np.ndarray:
        return np.bincount(feature.local_binary_pattern(grey, 8, 1).astype(np.uint8).ravel())

    def numpy_gist() -> list:
        spectrum = np.fft.fft2(np.pad(gist.whitened(grey), gist.MARGIN, "symmetric"))
        maps = (np.abs(np.fft.ifft2(spectrum * each))[16:-16, 16:-16] for each in filters)
        return [each.reshape(4, 64, 4, 64).mean(axis=(1, 3)) for each in maps]

    coding = partial(sparse_encode, vectors, coder.words, gram=coder.gram, alpha=coder.PENALTY)
    skimage_hog = partial(feature.hog, grey, 9, (8, 8), (2, 2), transform_sqrt=True)
    for title, ours, rounds, theirs in (
        ("LBP", partial(lbp.lbp, grey), 50, {"scikit-image": skimage_lbp}),
        ("HOG", partial(hog, grey), 50, {"scikit-image": skimage_hog}),
        (
            "Dense SIFT",
            partial(sift, grey),
            50,
            {"OpenCV": partial(cv2.SIFT_create().compute, grey, points)},
        ),
        ("GIST", partial(gist.gist, grey), 30, {"NumPy in float32": numpy_gist}),
        (
            "Sparse codes of one picture",
            partial(coder.codes, vectors),
            2,
            {
                f"scikit-learn, {each}": partial(coding, algorithm=each)
                for each in ("lasso_lars", "lasso_cd")
            },
        ),
    ):
        times = interleaved({"edgescene": ours, **theirs}, rounds)
        report(title, times, min(theirs, key=lambda each: np.median(times[each])))

    names = ("gist", "centrist", "lbp", "lbp-uniform", "lbp-hf", "plbp")
    ours = {name: partial(fit_descriptor(name, greys), frame) for name in names}
    rival = partial(peer.Peer(peer.stock_graph()).classify, frame)
    report("From a 640x480 frame to features", interleaved({"peer": rival, **ours}, 50), "peer")
