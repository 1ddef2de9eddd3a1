"""Asking a large network only about new views, which the built-in network tells from old ones."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from edgescene.core.arrays import Features, PlanarRgb
from edgescene.core.frame import Frame
from edgescene.features.extractor import FrameFeatures
from edgescene.model.motion_gate import MAX_SKIP, has_moved
from edgescene.model.prediction import Prediction
from edgescene.normalize.similarity import difference, thumbnail

if TYPE_CHECKING:
    from edgescene.model.model import Model

# Cosines between the built-in network's features, chosen on other runs than `benchmarks.words` has.
_OTHER_VIEW = 0.6  # of pairs of photographs with different labels, one in 1,000 lies above
# What a frame needs to take over an answer. A kind of place of which the network is sure holds for
# as long as the view does. Taught labels may be two corners of one room, or two states of one door.
_UNSURE_NAME, _TAUGHT, _FIXED_VIEW = 0.9, 0.95, 0.98
_UNSURE, _SURE = 0.5, 0.95  # confidences
_LIFETIME = 120.0  # seconds


class Key(NamedTuple):
    """What is known of a frame without the large network."""

    time: float
    oriented: FrameFeatures
    direction: Features  # of the built-in network's features, at length 1
    thumbnail: PlanarRgb


class _Entry(NamedTuple):
    key: Key
    features: FrameFeatures


class Lookup(NamedTuple):
    """The prediction from the most similar view, unless none is at all similar."""

    prediction: Prediction | None
    is_hit: bool  # if not, the large network should be asked


class FeatureCache:
    """The large network's features of the recent views of one video or camera. For one thread."""

    def __init__(self, model: "Model") -> None:
        self._model, self._fixed_view = model, model.manifest.fixed_view
        # A change of state may be too small for anything but the large network to see.
        self._lifetime = MAX_SKIP if self._fixed_view else _LIFETIME
        self._entries: list[_Entry] = []

    def key_of(self, frame: Frame, roll: float | None = None) -> Key:
        """Run the built-in network on a frame whose mount is applied. `roll` is in radians."""
        oriented = self._model.observer.oriented(frame, roll)
        upright = oriented.features[-1]
        return Key(frame.time, oriented, upright / (np.linalg.norm(upright) or 1), thumbnail(frame))

    def add(self, key: Key, features: FrameFeatures) -> None:
        """Keep the large network's answer, and forget those that have expired."""
        fresh = [entry for entry in self._entries if self._is_fresh(entry, key)]
        self._entries = [_Entry(key, features), *fresh]

    def lookup(self, key: Key) -> Lookup:
        """Classify a frame by the features of the most similar view, with its own roll."""
        usable = [
            entry
            for entry in self._entries
            if self._is_fresh(entry, key)
            and not (self._fixed_view and has_moved(difference(key.thumbnail, entry.key.thumbnail)))
        ]
        # Until the large network has answered, an expired entry is better than none.
        for entries in (usable, self._entries):
            cosines = [float(entry.key.direction @ key.direction) for entry in entries]
            if (cosine := max(cosines, default=0)) >= _OTHER_VIEW:
                _, views, up, blank, _ = key.oriented
                features = entries[cosines.index(cosine)].features
                found = self._model.classify_features(
                    features._replace(views=views, up=up, blank=blank)
                )
                return Lookup(found, entries is usable and cosine >= self._least_cosine(found))
        return Lookup(None, is_hit=False)

    def classify(self, frame: Frame) -> tuple[Prediction, FrameFeatures]:
        """Return a prediction at once, asking the large network if need be, and `Key.oriented`."""
        prediction, is_hit = self.lookup(key := self.key_of(frame))
        if not (prediction and is_hit):
            self.add(key, features := self._model.observer.completed(frame, key.oriented))
            prediction = self._model.classify_features(features)
        return prediction, key.oriented

    def _is_fresh(self, entry: _Entry, key: Key) -> bool:
        return abs(key.time - entry.key.time) < self._lifetime  # a video is not sampled in order

    def _least_cosine(self, found: Prediction) -> float:
        if self._fixed_view:
            return _FIXED_VIEW
        if not self._model.is_zero_shot:
            return _TAUGHT
        return float(np.interp(found.confidence, [_UNSURE, _SURE], [_UNSURE_NAME, _OTHER_VIEW]))
