"""What the SVM learns from: features of each frame, by the path that classifying takes."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np

from edgescene import cache
from edgescene.errors import IncompleteVideoError, InputError
from edgescene.export.copies import copies, copies_for
from edgescene.export.dataset import Skip, Source
from edgescene.export.frames import frames_of
from edgescene.features.network import Features
from edgescene.features.observer import Observer, Sight
from edgescene.normalize.mount import NO_MOUNT, Mount
from edgescene.parallel import threaded
from edgescene.sources.files import is_still
from edgescene.sources.frame import Frame, Matrix
from edgescene.sources.opening import sha256_of

# Called with the name of a stage and the share of it that is done.
Progress = Callable[[str, float], None]
_COPIES_OF_A_VIDEO_FRAME = 3


class Example(NamedTuple):
    source: Source
    time: float  # in its video
    seen: Features  # (views, width), exactly as `Model.classify` would see the frame
    copies: Features  # (copies, width), only ever trained on
    blank: bool
    up: complex

    @property
    def label(self) -> str:
        return self.source.label

    def sight(self) -> Sight:
        """For `Model.judge`. The views themselves are not kept."""
        return Sight(self.seen, np.empty((0, 3, 3)), self.up, self.blank)


class Change(NamedTuple):
    """Something done to each frame before it is looked at, such as a distortion."""

    name: str
    apply: Callable[[Frame, np.random.Generator], Frame]


class Describer(NamedTuple):
    """Chance depends only on `seed` and a file's content, so names and order change nothing.

    Attributes:
        identity: changes whenever the observer would see something else. It keys the cache.
        copies: of each frame. If None, a label with few pictures gets more.
    """

    observer: Observer
    identity: str
    mount: Mount = NO_MOUNT
    copies: int | None = 0
    seed: int = 0
    change: Change | None = None

    def all(
        self, sources: Sequence[Source], threads: int, skip: Skip, progress: Progress
    ) -> list[Example]:
        counts = Counter(source.label for source in sources)
        stage = f"Reading pictures ({self.change.name})" if self.change else "Reading pictures"
        examples: list[Example] = []
        stopping = threading.Event()
        results = threaded(
            lambda each: self._one(each, counts[each.label], stopping), sources, threads, 100
        )
        with closing(results), ExitStack() as on_leaving:
            on_leaving.callback(stopping.set)  # or Ctrl-C would wait for a long video
            for done, (found, fault) in enumerate(results, 1):
                examples += found
                if fault:
                    skip(fault)
                progress(stage, done / len(sources))
        cache.forget_oldest()
        return examples

    def frames(self, source: Source, digest: bytes | None = None) -> Iterator[Frame]:
        """As the observer gets them."""
        random = self._random(digest or sha256_of(source.path), 0)
        for frame in map(self.mount.apply, frames_of(source, self.mount)):
            yield self.change.apply(frame, random) if self.change else frame

    def _one(
        self, source: Source, siblings: int, stopping: threading.Event
    ) -> tuple[list[Example], InputError | None]:
        """The frames of a damaged video count as far as they go."""
        examples: list[Example] = []
        try:
            count = self.copies
            if count is None:
                count = copies_for(siblings) if is_still(source.path) else _COPIES_OF_A_VIDEO_FRAME
            digest, change = sha256_of(source.path), self.change and self.change.name
            key = cache.key_of(
                self.identity, self.mount.identity(), digest, source[2:], count, self.seed, change
            )
            if (saved := cache.recall(key)) is not None:
                return _unpacked(source, saved, self.observer.width), None
            random = self._random(digest, 1)
            for frame in self.frames(source, digest):
                if stopping.is_set():
                    return [], None
                examples.append(self._example(source, frame, count, random))
            if examples:
                cache.remember(key, _packed(examples))
        except IncompleteVideoError as error:
            return examples, error
        except InputError as error:
            return [], error
        return examples, None

    def _example(
        self, source: Source, frame: Frame, count: int, random: np.random.Generator
    ) -> Example:
        sight = self.observer.look(frame)
        size = max(network.size for network in self.observer.networks)
        copied = np.empty((count, self.observer.width), np.float32)
        upright: Matrix = sight.views[-1]
        for row, (copy, view) in enumerate(copies(frame, upright, size, count, random)):
            copied[row] = self.observer.describe(copy, view[None])
        return Example(source, frame.time, sight.features, copied, sight.blank, sight.up)

    def _random(self, digest: bytes, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream, int.from_bytes(digest[:8])])


def _packed(examples: list[Example]) -> bytes:
    """A line of JSON, and then the features."""
    facts = [(e.time, len(e.seen), len(e.copies), e.blank, e.up.real, e.up.imag) for e in examples]
    rows = np.concatenate([rows for each in examples for rows in (each.seen, each.copies)])
    return json.dumps(facts).encode() + b"\n" + rows.tobytes()


def _unpacked(source: Source, saved: bytes, width: int) -> list[Example]:
    facts, _, features = saved.partition(b"\n")
    examples, rows = [], np.frombuffer(features, np.float32).reshape(-1, width)
    for time, views, copied, blank, *up in json.loads(facts):
        seen, others, rows = rows[:views], rows[views : views + copied], rows[views + copied :]
        examples.append(Example(source, time, seen, others, blank, complex(*up)))
    return examples
