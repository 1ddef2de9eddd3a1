"""A few small pictures of each label, registered, if they all show one view."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from edgescene.core.frame import Frame
from edgescene.core.mount import Mount
from edgescene.errors import InputError
from edgescene.export.data.source import Source
from edgescene.export.fixed_view.alignment import Plane, register, texture, warped
from edgescene.normalize.resample import upright_pixels
from edgescene.normalize.similarity import is_blank_frame, thumbnail
from edgescene.sources.discovery import is_still
from edgescene.sources.loading import read_enough
from edgescene.sources.video.thumbnails import keyframe_thumbnails

_SIDE, _SHORTEST_SIDE = 256, 32  # pixels
_IN_ALL, _FEWEST, _MOST = 36, 3, 10  # pictures, and of each label: every pair is compared
_DARK = 16  # levels added before the logarithm, so that noise in the dark stays small


class Sample(NamedTuple):
    """The logarithm of a small picture, and its label."""

    picture: Plane
    label: str


def registered_samples(sources: Sequence[Source], mount: Mount) -> list[Sample]:
    """Return the samples that show the common view, if half of each label's do, or else none."""
    by_label: dict[str, list[Source]] = {}
    for source in sources:
        by_label.setdefault(source.label, []).append(source)
    count = min(max(_IN_ALL // len(by_label), _FEWEST), _MOST)
    # Rooms fail at once, on a few pictures of two labels.
    few = (list(_samples(own, _FEWEST, mount)) for own in by_label.values())
    pair = list(itertools.islice(filter(None, few), 2))
    if len(pair) < 2 or not any(_registered(each.picture, pair[1]) for each in pair[0]):
        return []
    samples = [sample for own in by_label.values() for sample in _samples(own, count, mount)]
    offered = Counter(sample.label for sample in samples)
    for reference in pair[0]:  # one may be spoilt, or taken at night
        if _has_half(found := _registered(reference.picture, samples), offered):
            return found
    return []


def _has_half(samples: list[Sample], offered: Mapping[str, int]) -> bool:
    counts = Counter(sample.label for sample in samples)
    return all(counts[label] >= max(count / 2, 2) for label, count in offered.items() if count > 1)


def _registered(reference: Plane, samples: list[Sample]) -> list[Sample]:
    found, target = [], texture(reference)
    for picture, label in samples:
        if picture.shape == reference.shape:
            warp = register(target, texture(picture))
            found += [] if warp is None else [Sample(warped(picture, warp), label)]
    return found


def _samples(sources: list[Source], count: int, mount: Mount) -> Iterator[Sample]:
    """Spread evenly over one label's sources, less blank frames."""
    shares = Counter(sources[int((at + 0.5) * len(sources) / count)] for at in range(count))
    for source, share in shares.items():
        with suppress(InputError):  # reported when it is described
            for frame in map(mount.apply, _frames(source, share, mount)):
                if not is_blank_frame(frame, thumbnail(frame)):
                    yield Sample(_logarithm(frame), source.label)


def _frames(source: Source, count: int, mount: Mount) -> Iterator[Frame]:
    if is_still(source.path):
        yield read_enough(source.path, mount)
        return
    with source.open_video() as video:
        end = min(source.end, video.true_length())
        edges = np.linspace(source.start, end, count + 1).tolist()
        yield from keyframe_thumbnails(video, list(itertools.pairwise(edges)))


def _logarithm(frame: Frame) -> Plane:
    pixels = upright_pixels(frame, _SIDE)
    height, width = pixels.shape[:2]
    # In steps of 16, so that one camera's pictures come out equal whatever their resolution.
    size = [
        max(16 * round(side * _SIDE / max(height, width) / 16), _SHORTEST_SIDE)
        for side in (width, height)
    ]
    return np.asarray(np.log(cv2.resize(pixels, size).astype(np.float32) + _DARK))
