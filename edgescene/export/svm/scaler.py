"""Scaling features for the SVM, so that each network and descriptor has the same weight."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from edgescene.core.arrays import Features, Scores
from edgescene.export.svm.primal import ROWS_AT_ONCE

_VARIANCE_FLOOR = 0.1  # times the median of the features that vary; set by eye
_FLOATS = [np.float64, np.float32]


class BlockScaler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Standardize blocks of features to equal weight, and bring each row to unit length.

    Args:
        widths: of the blocks. By default all features are one block.
        histograms: for the intersection kernel, which needs amounts. Features then start at zero,
            and rows keep their length.
    """

    def __init__(self, widths: tuple[int, ...] | None = None, histograms: bool = False) -> None:
        self.widths, self.histograms = widths, histograms

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find each feature's `offset_` and `scale_`."""
        rows, moments = validate_data(self, X, dtype=_FLOATS), StandardScaler()
        for batch in gen_batches(len(rows), ROWS_AT_ONCE):  # `fit` would copy all in float64
            moments.partial_fit(rows[batch])
        widths = self.widths or (rows.shape[1],)
        blocks = np.split(moments.var_, np.cumsum(widths)[:-1])
        std, width = np.concatenate([*map(_floored_std, blocks)]), np.repeat(widths, widths)
        if self.histograms:
            self.offset_, self.scale_ = rows.min(axis=0), std * width * len(widths)
        else:
            self.offset_, self.scale_ = moments.mean_, std * np.sqrt(width)
        return self

    def transform(self, X: ArrayLike) -> Features:
        """Return scaled copies of the rows."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=_FLOATS, reset=False)
        scaled = (rows - self.offset_.astype(rows.dtype)) / self.scale_.astype(rows.dtype)
        return np.asarray(scaled if self.histograms else normalize(scaled, copy=False))


def _floored_std(variances: Scores) -> Scores:
    """A feature that hardly varies in a few pictures must not swamp the rest when it does."""
    typical = np.median(variances[variances > 0]) if variances.any() else 0
    return np.asarray(np.sqrt(variances + _VARIANCE_FLOOR * typical + 1e-12))
