"""What the SVM learns from: features of each frame, by the path that classifying takes."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

import numpy as np

from edgescene import cache
from edgescene.errors import IncompleteVideoError, InputError
from edgescene.export.copies import copies, copies_for
from edgescene.export.dataset import Skip, Source
from edgescene.export.frames import frames_of
from edgescene.features import grey
from edgescene.features.network import Features
from edgescene.features.observer import Observer, Sight
from edgescene.normalize.mount import NO_MOUNT, Mount
from edgescene.parallel import threaded
from edgescene.sources.files import is_still
from edgescene.sources.frame import Frame, Pixels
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
    signature: Features | None = None  # the compass's features, unless `seen` is just those
    greys: Pixels | None = None  # of its views and then its copies, for descriptors yet to learn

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
    keeps_greys: bool = False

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
            how = self.identity, self.mount.identity(), count, self.seed, change, self.keeps_greys
            key = cache.key_of(Example._fields, how, digest, source[2:])
            if (saved := cache.recall(key)) is not None:
                return _unpacked(source, saved), None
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
        observer = self.observer
        sight = observer.look(frame)
        made = copies(frame, sight.views[-1], observer.size, count, random)
        others = [(copy, view[None]) for copy, view in made]
        copied = np.array([observer.describe(*each) for each in others], np.float32)
        example = Example(
            source,
            frame.time,
            sight.features,
            copied.reshape(count, observer.width),
            sight.blank,
            sight.up,
        )
        if self.keeps_greys:
            greys = [grey.greys_of(*each) for each in [(frame, sight.views), *others]]
            example = example._replace(greys=np.concatenate(greys))
        if observer.descriptors or list(observer.networks) != [observer.compass]:
            example = example._replace(signature=sight.signature)
        return example

    def _random(self, digest: bytes, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream, int.from_bytes(digest[:8])])


def _packed(examples: list[Example]) -> bytes:
    """A line of JSON, and then the arrays that it describes."""
    facts, contents = [], []
    for each in examples:
        arrays = {name: got for name, got in each._asdict().items() if isinstance(got, np.ndarray)}
        layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
        facts.append((each.time, each.blank, each.up.real, each.up.imag, layout))
        contents += [array.tobytes() for array in arrays.values()]
    return b"".join([json.dumps(facts).encode(), b"\n", *contents])


def _unpacked(source: Source, saved: bytes) -> list[Example]:
    facts, _, contents = saved.partition(b"\n")
    examples, offset = [], 0
    for time, blank, real, imaginary, layout in json.loads(facts):
        arrays: dict[str, Any] = {}
        for name, (kind, shape) in layout.items():
            arrays[name] = np.ndarray(shape, kind, contents, offset)
            offset += arrays[name].nbytes
        examples.append(Example(source, time, blank=blank, up=complex(real, imaginary), **arrays))
    return examples
