"""Finding the training pictures that are near copies of pictures kept for tuning or scoring."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from edgescene.core.arrays import Features, Pixels
from edgescene.util.atomic import replacing
from export.builtin import places

_SIDE = 24
# A correlation of edges. Rescaled and recompressed copies have over 0.95; it also drops a few
# horizons that only look alike, which does no harm.
_SAME = 0.8


def near_copies(pictures: list[Pixels], data: Path, more: Path, work: Path) -> NDArray[np.bool_]:
    """Say which of the pictures must not be trained on."""
    if not (saved := work / "held-out.npy").exists():
        files = [*places.pictures(data, "tune"), *places.pictures(data, "test")]
        files += [*data.glob("scene*/*/*.*"), *more.glob("score/miniplaces/*/*.jpg")]
        rows = [_edges(np.asarray(cv2.imread(str(file), cv2.IMREAD_COLOR_RGB))) for file in files]
        with replacing(saved) as draft, draft.open("wb") as file:
            np.save(file, rows)
    held_out, edges = np.load(saved), np.array([*map(_edges, pictures)])
    parts = np.array_split(edges, len(edges) // 1000 + 1)
    return np.concatenate([(part @ held_out.T).max(axis=1) > _SAME for part in parts])


def _edges(picture: Pixels) -> Features:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    edges = cv2.Laplacian(cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), -1)
    return np.asarray(edges.ravel() / (np.linalg.norm(edges) + 1e-6), np.float32)
