"""The papers' measures of a normalizer: how alike it makes a picture and a distorted copy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from edgescene.core.arrays import Matrix
from edgescene.core.frame import Frame
from edgescene.normalize.resample import resample_each

Grey = NDArray[np.float32]
SIZE = 128
# A normalized picture that has been resampled twice is hardly ever exactly equal to another.
_EQUAL = 8  # levels of 255


class Agreement(NamedTuple):
    """How alike two normalized pictures are."""

    psnr: float  # equation 4.46 of the thesis, in dB
    ns: float  # equation 5.18, from 0 to 1
    na: float  # the ICIP paper's share of equal pixels


def in_grey(frame: Frame, views: Matrix) -> Grey:
    """Render a frame's views in grey, as (views, SIZE, SIZE)."""
    out = np.empty((3, SIZE, SIZE), np.float32)
    return np.array([picture.mean(axis=0) for picture in resample_each(frame, views, out)])


def best_match(reference: Grey, candidates: Grey) -> Grey:
    """As in the thesis, a method's ambiguity is settled by correlation."""
    return np.asarray(candidates[(_unit(candidates) @ _unit(reference[None]).T).argmax()])


def agreement(original: Grey, distorted: Grey) -> Agreement:
    """Compare a normalized picture with its normalized distorted version."""
    gaps = np.abs(original - distorted)
    return Agreement(
        float(10 * np.log10(255**2 / max(np.mean(gaps**2), 1 / 12))),  # at best, rounding is left
        float(1 - gaps.sum() / max(original.sum(), 1)),
        float(np.mean(gaps < _EQUAL)),
    )


def separability(pictures: Grey, labels: Sequence[str]) -> float:
    """Return the area under the ROC curve of section 4.3.2.

    That sets each picture's best correlation within its class against its best with any other.
    """
    rows = _unit(pictures)
    correlations = rows @ rows.T
    np.fill_diagonal(correlations, -1)
    same = np.equal.outer(np.array(labels), np.array(labels))
    within, between = (np.where(mask, correlations, -1).max(axis=1) for mask in (same, ~same))
    return float(roc_auc_score(np.repeat([1, 0], len(rows)), np.concatenate([within, between])))


def _unit(pictures: Grey) -> Grey:
    rows = pictures.reshape(len(pictures), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))
