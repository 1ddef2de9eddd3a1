"""What the SVM learns from: features of each frame, by the path that classifying takes."""

import dataclasses
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.numpy

from edgescene.core.arrays import Features, Pixels
from edgescene.core.frame import Frame
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.errors import IncompleteVideoError, InputError
from edgescene.export.data.augment import augmented, copies_for
from edgescene.export.data.dataset import Skip, Source, by_file
from edgescene.export.data.frames import frames_of_file
from edgescene.features import grey
from edgescene.features.extractor import FeatureExtractor, FrameFeatures
from edgescene.sources.discovery import is_still
from edgescene.sources.loading import DETAIL
from edgescene.util import cache
from edgescene.util.files import sha256_of
from edgescene.util.parallel import threaded

# Called with the name of a stage and the share of it that is done.
Progress = Callable[[str, float], None]
_COPIES_OF_A_VIDEO_FRAME = 3


class Example(NamedTuple):
    """One labelled frame.

    Attributes:
        time: in its video.
        extracted: exactly what `Model.classify` would extract from the frame.
        copies: (copies, width), the features of its augmented copies, which are only trained on.
        greys: of its views and then its copies, for descriptors that still lack a codebook.
    """

    source: Source
    time: float
    extracted: FrameFeatures
    copies: Features
    greys: Pixels | None = None

    @property
    def label(self) -> str:
        """The right answer."""
        return self.source.label

    @property
    def features(self) -> Features:
        """A row for each view."""
        return self.extracted.features

    @property
    def embeddings(self) -> Features:
        """The built-in network's features, with a row for each view."""
        return self.features if self.extracted.embeddings is None else self.extracted.embeddings

    @property
    def embedding(self) -> Features:
        """The one vector by which it is compared with other examples."""
        return np.asarray(self.embeddings[0])


class Transform(NamedTuple):
    """Something done to each frame before it is looked at, such as a distortion."""

    name: str
    apply: Callable[[Frame, np.random.Generator], Frame]


class DatasetFeaturizer(NamedTuple):
    """Turns sources into examples, and keeps them in the cache.

    Random choices depend only on `seed` and a file's content, so names and order change nothing.

    Attributes:
        identity: its `repr` changes whenever the extractor would give other features.
        copies: of each frame. If None, a label with few pictures gets more.
        keeps_greys: for descriptors that still lack a codebook.
        fixed_view: whether the camera never moves, which takes other copies.
    """

    extractor: FeatureExtractor
    identity: object
    mount: Mount = NO_MOUNT
    copies: int | None = 0
    seed: int = 0
    transform: Transform | None = None
    keeps_greys: bool = False
    fixed_view: bool = False

    def for_scoring(self, transform: Transform | None = None) -> Self:
        """Return a featurizer that makes no copies, and applies `transform` to each frame."""
        return self._replace(copies=0, transform=transform)

    def examples(
        self, sources: Sequence[Source], threads: int, skip: Skip, progress: Progress
    ) -> list[Example]:
        """Describe the frames of each source, in their order. Each file is read at most once."""
        counts = Counter(source.label for source in sources if not source.held_out)
        stage = "Reading pictures" + (f" ({self.transform.name})" if self.transform else "")
        files, settings_key, stopping = by_file(sources), self._settings_key(), threading.Event()
        examples: dict[Source, list[Example]] = {}
        results = threaded(
            lambda rows: self._file(rows, counts, settings_key, stopping), files, threads, 100
        )
        with closing(results), ExitStack() as on_leaving:
            on_leaving.callback(stopping.set)  # or Ctrl-C would wait for a long video
            for done, (found, errors) in enumerate(results, 1):
                examples |= found
                for error in errors:
                    skip(error)
                progress(stage, done / len(files))
        cache.forget_oldest()
        return [example for source in sources for example in examples.get(source, [])]

    def frames_again(self, examples: Sequence[Example], skip: Skip) -> dict[int, Frame]:
        """Read the frames that these examples were made from, by their index in `examples`."""
        indices = {(example.source, example.time): at for at, example in enumerate(examples)}
        frames: dict[int, Frame] = {}
        for sources in by_file(example.source for example in examples):
            wanted = {key for key in indices if key[0] in sources}
            try:
                for source, frame in self._frames(sources, sha256_of(sources[0].path), skip):
                    if (key := (source, frame.time)) in wanted:
                        frames[indices[key]] = frame
                        wanted.remove(key)
                    if not wanted:
                        break
            except InputError as error:
                skip(error)
        return frames

    def _settings_key(self) -> str:
        """A hash of all that decides the features, but for the file and the number of copies."""
        functions: list[Callable[..., object]] = [d.describe for d in self.extractor.descriptors]
        functions += [self.transform.apply] if self.transform else []
        return cache.key_of(
            self.identity,
            self.mount.identity(),
            self.seed,
            self.transform and self.transform.name,
            self.keeps_greys,
            self.fixed_view,
            [*map(cache.code_of, functions)],
        )

    def _file(
        self,
        sources: list[Source],
        counts: Counter[str],
        settings_key: str,
        stopping: threading.Event,
    ) -> tuple[dict[Source, list[Example]], list[InputError]]:
        """The examples of one file's sources, from the cache or else in one pass."""
        examples: dict[Source, list[Example]] = {}
        errors: list[InputError] = []
        try:
            digest = sha256_of(sources[0].path)
            copies, keys, randoms = {}, {}, {}
            for source in sources:
                copies[source] = self._copies(source, counts[source.label])
                keys[source] = cache.key_of(settings_key, digest, copies[source], source.reading())
                if (saved := cache.get(keys[source])) is None:
                    randoms[source] = self._random(digest, 1)
                else:
                    examples[source] = _unpacked(source, saved)
            if not randoms:
                return examples, errors
            for source, frame in self._frames(list(randoms), digest, errors.append):
                if stopping.is_set():
                    return {}, []
                example = self._example(source, frame, copies[source], randoms[source])
                examples.setdefault(source, []).append(example)
            for source in randoms.keys() & examples.keys():
                cache.put(keys[source], _packed(examples[source]))
        except IncompleteVideoError as error:  # its frames count as far as they go
            return examples, [*errors, error]
        except InputError as error:
            return {}, [*errors, error]
        return examples, errors

    def _copies(self, source: Source, siblings: int) -> int:
        if source.held_out:
            return 0
        if self.copies is not None:
            return self.copies
        return copies_for(siblings) if is_still(source.path) else _COPIES_OF_A_VIDEO_FRAME

    def _frames(
        self, sources: list[Source], digest: bytes, skip: Skip
    ) -> Iterator[tuple[Source, Frame]]:
        randoms = {source: self._random(digest, 0) for source in sources}
        detail = DETAIL if self.keeps_greys else self.extractor.detail
        for source, frame in frames_of_file(sources, self.mount, skip, detail):
            frame = self.mount.apply(frame)
            if self.transform:
                changed = self.transform.apply(frame, randoms[source])
                frame = dataclasses.replace(changed, time=frame.time)
            yield source, frame

    def _example(
        self, source: Source, frame: Frame, count: int, random: np.random.Generator
    ) -> Example:
        extractor, greys = self.extractor, None
        extracted = extractor.extract(frame)
        if extractor.is_one_network:
            extracted = extracted._replace(embeddings=None)  # they would only repeat the features
        made = augmented(frame, extracted.views[-1], extractor.size, count, self.fixed_view, random)
        others = [(copy, view[None]) for copy, view in made]
        copied = np.array([extractor.describe(*other) for other in others], np.float32)
        if self.keeps_greys:
            greys = np.concatenate([grey.greys_of(*e) for e in [(frame, extracted.views), *others]])
        return Example(source, frame.time, extracted, copied.reshape(count, extractor.width), greys)

    def _random(self, digest: bytes, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream, int.from_bytes(digest[:8])])


def _packed(examples: list[Example]) -> bytes:
    """Each example's fields by name, in the safetensors format."""
    arrays: dict[str, Any] = {}
    for at, (_, time, extracted, copied, greys) in enumerate(examples):
        up = [extracted.up.real, extracted.up.imag]
        fields = extracted._asdict() | {"up": up, "time": time, "copies": copied, "greys": greys}
        present = {name: value for name, value in fields.items() if value is not None}
        arrays |= {f"{at}.{name}": np.asarray(value, order="C") for name, value in present.items()}
    return safetensors.numpy.save(arrays)


def _unpacked(source: Source, saved: bytes) -> list[Example]:
    fields: dict[int, dict[str, Any]] = {}
    for key, array in safetensors.numpy.load(saved).items():
        at, name = key.split(".")
        fields.setdefault(int(at), {})[name] = array if array.ndim else array.item()
    examples = []
    for _, own in sorted(fields.items()):
        time, copied, greys = own.pop("time"), own.pop("copies"), own.pop("greys", None)
        extracted = FrameFeatures(up=complex(*own.pop("up")), **own)
        examples.append(Example(source, time, extracted, copied, greys))
    return examples
