"""Any choice of `--features` as a scikit-learn transformer."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from edgescene.core.arrays import Features, Matrix
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.export.backbones.registry import networks_for
from edgescene.export.data.codebooks import fit_descriptor
from edgescene.export.recipe import Recipe
from edgescene.features.descriptors import LEARNT
from edgescene.features.extractor import FeatureExtractor
from edgescene.features.grey import greys_of
from edgescene.model.networks import extractor_of
from edgescene.sources.loading import AnyPicture, as_frame


class SceneFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """From pictures or their paths to rows of features: the networks', and then the descriptors'.

    Where a normalizer gives several views, a row is their mean.
    """

    def __init__(self, features: str = "builtin", normalize: str = "none", seed: int = 0) -> None:
        self.features, self.normalize, self.seed = features, normalize, seed

    def fit(self, pictures: Iterable[AnyPicture], labels: object = None) -> Self:
        """Prepare the networks, and fit any codebooks to these pictures."""
        recipe = Recipe(features=self.features, normalize=self.normalize, seed=self.seed)
        self.networks_ = networks_for(recipe, [], lambda stage, share: None)
        greys, plain = [], self._opened({})
        if any(name in LEARNT for name in recipe.names):
            greys = [greys_of(each, self._views(plain, each)[0])[0] for each in _frames(pictures)]
        names = recipe.descriptors
        self.codebooks_ = {name: fit_descriptor(name, greys, self.seed).arrays for name in names}
        self._extractor: FeatureExtractor | None = None
        return self

    def transform(self, pictures: Iterable[AnyPicture]) -> Features:
        """Return the features, as (pictures, width)."""
        check_is_fitted(self)
        extractor = self._extractor = self._extractor or self._opened(self.codebooks_)
        rows = [
            extractor.describe(frame, *self._views(extractor, frame)).mean(axis=0)
            for frame in _frames(pictures)
        ]
        return np.array(rows, np.float32).reshape(len(rows), extractor.width)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_extractor": None}  # an open network cannot be pickled

    def _opened(self, codebooks: dict[str, Any]) -> FeatureExtractor:
        entries, graphs = zip(*self.networks_, strict=True)
        return extractor_of(entries, graphs, self.normalize, descriptors=codebooks)

    def _views(self, extractor: FeatureExtractor, frame: Frame) -> tuple[Matrix, Features | None]:
        """Without a normalizer, a descriptor need not wait for the network."""
        if self.normalize == "none":
            return full_frame_view(frame)[None], None
        oriented = extractor.oriented(frame)
        return oriented.views, oriented.features


def _frames(pictures: Iterable[AnyPicture]) -> Iterator[Frame]:
    if isinstance(pictures, str | os.PathLike):
        raise TypeError("give a list of pictures or paths, not one path")
    return map(as_frame, pictures)
