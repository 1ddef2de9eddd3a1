"""A loaded model: frame in, prediction out."""

import math
import operator
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edgescene.core.frame import Frame
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.errors import InputError, ModelFileError, SettingsError
from edgescene.features._processor import INT8_PAYS
from edgescene.features.extractor import FrameFeatures
from edgescene.features.session import RUNTIME_VERSION
from edgescene.model.archive import BUILTIN, Archive, damaged, read_archive
from edgescene.model.feature_cache import FeatureCache
from edgescene.model.label_choice import ALL_LABELS, Classifier, LabelChoice
from edgescene.model.networks import extractor_of
from edgescene.model.prediction import UNKNOWN, Prediction, Segment, Setting
from edgescene.model.tracker import Tracker
from edgescene.model.vocabulary import ZERO_SHOT
from edgescene.normalize.methods import normalizer
from edgescene.sources.discovery import is_still
from edgescene.sources.loading import AnyPicture, Encoded, as_frame, with_own_pixels
from edgescene.timeline.roll import RollTracker, degrees
from edgescene.timeline.sampling import Sample
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, checked_min_scene
from edgescene.util.parallel import threaded

AnyPath = str | os.PathLike[str]
_LARGE = 20 * 10**6  # bytes of weights: more than a MobileNet has, and less than ResNet-18


class Model:
    """A scene classifier, made by `load`. It keeps no state, and threads may share it.

    >>> model = load()
    >>> "kitchen" in model.labels
    True
    >>> model.classify(np.zeros((480, 640, 3), np.uint8)).label
    'unknown'
    """

    def __init__(
        self,
        archive: Archive,
        threads: int = 1,
        normalize: str | None = None,
        mount: Mount = NO_MOUNT,
        int8: bool | None = None,
        choice: LabelChoice = ALL_LABELS,
    ) -> None:
        """Without `int8`, the graphs that are faster on this processor run."""
        self._arguments = archive, threads, normalize, mount, int8, choice
        self._classifier = Classifier(archive, choice.labels)
        self.manifest = self._classifier.manifest
        self.labels, self._min_confidence = self.manifest.labels, choice.min_confidence
        self.mount = mount.over(self.manifest.mount)
        self.method = normalize or self.manifest.normalize
        self._threads = threads
        quantized = [entry for entry in self.manifest.networks if entry.has_int8]
        if int8 is None:
            int8 = INT8_PAYS or all(entry.int8_reduced_range for entry in quantized)
        self.runs_int8 = int8 and bool(quantized)
        self.observer = extractor_of(
            self.manifest.networks,
            archive.networks,
            self.method,
            threads,
            int8,
            archive.descriptors,
        )
        networks = zip(self.manifest.networks, archive.networks, strict=True)
        self.is_large = not self.observer.is_one_network and any(
            entry.gives_features and len(graphs.chosen(int8=False)) > _LARGE
            for entry, graphs in networks
        )
        self.is_zero_shot = archive.manifest.classifier == ZERO_SHOT
        # A taught model judges novelty by the built-in network, whatever its SVM reads.
        more = self._classifier.width - self.observer.width
        self._reads_embeddings = more == self.observer.orientation_network.width
        if more and not self._reads_embeddings:
            raise ValueError("its manifest, networks and SVM do not fit together")

    def __reduce__(self) -> tuple[type["Model"], tuple[object, ...]]:
        """A pickle holds the whole model, and chooses its graphs where it is loaded."""
        return Model, self._arguments

    def classify(self, picture: AnyPicture, *, roll: float | None = None) -> Prediction:
        """Classify a uint8 RGB or grey array, a `Frame`, a Pillow image, or a file or its bytes.

        Args:
            roll: as in `Prediction`, if it is known, say from the last frame or from a sensor. A
                rolled picture then needs no second look.

        Raises:
            InputError: if the file cannot be read.
        """
        if roll is not None and not math.isfinite(roll):
            raise ValueError(f"roll must be a number of degrees, not {roll}")
        radians = None if roll is None else math.radians(roll)
        return self.classify_features(self._extract(picture, radians))

    def classify_many(
        self, pictures: Iterable[AnyPicture], *, threads: int | None = None
    ) -> Iterator[Prediction]:
        """Yield a prediction for each picture, in order, taking only a few pictures ahead.

        Args:
            threads: that work on pictures side by side. The default is that of `load`.
        """
        is_one_array = isinstance(pictures, np.ndarray) and (
            pictures.ndim == 2 or (pictures.ndim == 3 and pictures.shape[2] <= 4)
        )
        if is_one_array or isinstance(pictures, str | Encoded):
            raise TypeError("give a list of pictures, or call classify for a single one")
        threads = _checked_threads(threads) or self._threads
        if threads > 1:  # a camera's loop may fill one buffer again while the last is being read
            pictures = map(with_own_pixels, pictures)
        return threaded(self.classify, pictures, threads, 2 * threads)

    def embed(self, picture: AnyPicture) -> NDArray[np.float32]:
        """Return a picture's features at length 1, so that a dot product is a cosine similarity."""
        features = self._extract(picture).features.mean(axis=0)
        return np.asarray(features / (np.linalg.norm(features) or 1), np.float32)

    def _extract(self, picture: AnyPicture, roll: float | None = None) -> FrameFeatures:
        frame = as_frame(picture, self.mount, self.observer.detail)
        return self.observer.extract(self.mount.apply(frame), roll)

    def classify_features(self, frame_features: FrameFeatures) -> Prediction:
        """Classify a frame by its extracted features: the second half of `classify`."""
        features = frame_features.features
        if self._reads_embeddings and frame_features.embeddings is not None:
            features = np.hstack([features, frame_features.embeddings])
        probabilities, novelty_score = self._classifier(features)
        # On so few numbers lists are faster than NumPy, whose code is not in the cache here.
        values = probabilities.tolist()
        if not math.isfinite(sum(values) + novelty_score + abs(frame_features.up)):
            raise ModelFileError("the model gives scores that are not numbers; export it again")
        confidence = max(values)
        label = self.labels[values.index(confidence)]
        if frame_features.blank and self.manifest.blank_is_unknown:
            label, confidence = UNKNOWN, 1.0
        elif novelty_score > 0.5:
            label, confidence = UNKNOWN, novelty_score
        elif confidence < self._min_confidence:
            label, confidence = UNKNOWN, self._doubt(confidence)
        return self._prediction(label, confidence, probabilities, frame_features)

    def unanswered(self, oriented: FrameFeatures) -> Prediction:
        """Return `unknown`, for a frame whose roll is all that is known so far."""
        even = np.full(len(self.labels), 1 / len(self.labels), np.float32)
        return self._prediction(UNKNOWN, 1.0, even, oriented)

    def _prediction(
        self,
        label: str,
        confidence: float,
        probabilities: NDArray[np.float32],
        frame_features: FrameFeatures,
    ) -> Prediction:
        setting = self._setting(label, probabilities)
        # A fixed camera does not roll, and a door alone does not show which way is up.
        up = 0j if frame_features.blank or self.manifest.fixed_view else frame_features.up
        return Prediction(
            label,
            confidence,
            setting,
            self.labels,
            probabilities,
            degrees(up),
            min(abs(up), 1),
            frame_features.views,
        )

    def _doubt(self, confidence: float) -> float:
        """The confidence in `unknown` when a label's is too low: 0.5 if it only just is."""
        return 1 - confidence / self._min_confidence / 2

    def _setting(self, label: str, probabilities: NDArray[np.floating]) -> Setting | None:
        settings, votes = self.manifest.settings, self.manifest.setting_votes
        if votes == 1 or label == UNKNOWN:
            return settings.get(label)
        cast = [settings.get(self.labels[index]) for index in np.argsort(-probabilities)[:votes]]
        return "indoor" if 2 * cast.count("indoor") > len(cast) else "outdoor"

    def timeline(
        self,
        path: AnyPath,
        *,
        min_scene: float = DEFAULT_MIN_SCENE,
        video_fps: float | None = None,
        track: int | None = None,
        exhaustive: bool = False,
        threads: int | None = None,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Iterator[Segment]:
        """Yield a video's scenes, in order and without gaps, once all of it has been read.

        Args:
            min_scene: the shortest scene to report, in seconds.
            video_fps: the frame rate of a raw stream, which has no timestamps.
            track: the number of a video track, from 1, in place of the default one.
            exhaustive: decode every frame, and not only as many as the answer needs. A large
                network then sees every sample, and not only new views.
            threads: that work on parts of it side by side. The default is that of `load`.
            progress: called with the share that is done, from 0 to 1.

        Raises:
            InputError: if the file cannot be read.
            IncompleteVideoError: after the last segment, if the file is damaged or cut short.
        """
        from edgescene.timeline.segmentation import with_unsure_as
        from edgescene.timeline.video import scenes  # FFmpeg is slow to load

        path, min_scene = Path(path), checked_min_scene(min_scene)
        if is_still(path):
            raise InputError(f"{path}: a still picture has no timeline; classify it instead")
        cache, threads = None, threads or self._threads
        if self.is_large and not exhaustive:
            # What is asked depends on earlier answers, so the threads go to the network.
            cache, threads = FeatureCache(self._with_threads(threads)), 1
        spans, fps, fault = scenes(
            partial(self._sample, cache=cache),
            path,
            min_scene,
            video_fps,
            track,
            exhaustive,
            threads,
            progress,
        )
        for span in with_unsure_as(len(self.labels), spans, self._min_confidence):
            label, setting = self.scene(span.scene, span.scores)
            yield Segment(
                span.start, span.end, label, span.score, setting, not fault, degrees(span.up), fps
            )
        if fault:
            raise fault

    def _with_threads(self, threads: int) -> "Model":
        archive, own, normalize, mount, int8, choice = self._arguments
        return self if threads == own else Model(archive, threads, normalize, mount, int8, choice)

    def _sample(self, frame: Frame, cache: FeatureCache | None) -> Sample:
        if cache:
            prediction, frame_features = cache.classify(self.mount.apply(frame))
        else:
            prediction = self.classify_features(frame_features := self._extract(frame))
        scores, up = prediction.scores(), prediction.up()
        embedding = None if frame_features.embeddings is None else frame_features.embeddings[0]
        return Sample(frame.time, scores, up, embedding, self.manifest.fixed_view, self.is_large)

    def scene(self, index: int, scores: NDArray[np.floating]) -> tuple[str, Setting | None]:
        """Return the label at an index of `Prediction.scores()`, and the setting by such scores."""
        label = (*self.labels, UNKNOWN)[index]
        return label, self._setting(label, scores[:-1])

    def tracker(self, min_scene: float = DEFAULT_MIN_SCENE, *, every_frame: bool = True) -> Tracker:
        """Return a tracker, which does for your own frames what `edgescene run` does for its.

        Args:
            min_scene: the shortest scene to report, in seconds.
            every_frame: give each frame that moves its own prediction and roll. Without it, a sure
                prediction stands for half a second while the view is alike, which saves CPU.
        """
        return Tracker(self, min_scene, every_frame)

    def roll_tracker(self) -> RollTracker:
        """Return a tracker of one camera's roll."""
        return RollTracker(self.manifest.tells_upside_down)


def load(
    path: AnyPath | None = None,
    threads: int | None = None,
    *,
    normalize: str | None = None,
    mount: Mount = NO_MOUNT,
    labels: str | Iterable[str] | None = None,
    min_confidence: float | None = None,
) -> Model:
    """Open a model file, or with no path the built-in model.

    Args:
        threads: for the network, and for the parts of a video. The default is one, which costs the
            least CPU for each frame.
        normalize: a method of docs/geometry.md, in place of the one that the model was made with.
        mount: how the camera sits, and its lens. Each part that is given replaces the model's own.
        labels: choose only among these: the model's own, or for the built-in model any of the names
            that `edgescene info --names` lists.
        min_confidence: from 0 to 1. A less sure answer becomes `unknown`.

    Raises:
        ModelFileError: if the file is missing, damaged or too new.
        SettingsError: if it does not know one of the labels, or lacks its lens.
    """
    if not isinstance(mount, Mount):
        raise TypeError(f"mount must be a Mount, not {type(mount).__name__}")
    threads = _checked_threads(threads) or 1
    path = BUILTIN if path is None else Path(path)
    choice = LabelChoice.of(labels, min_confidence)
    return opened_model(read_archive(path), path, threads, normalize, mount, choice)


def inspected_model(path: Path | None, threads: int = 1, normalize: str | None = None) -> Model:
    """Load a model to describe or time it, for which it needs no lens."""
    path = path or BUILTIN
    return opened_model(read_archive(path), path, threads, normalize, NO_MOUNT, needs_lens=False)


def _checked_threads(threads: int | None) -> int | None:
    if threads is not None and operator.index(threads) < 1:
        raise ValueError(f"threads must be 1 or more, not {threads}")
    return threads


def opened_model(
    archive: Archive,
    path: Path,
    threads: int,
    normalize: str | None,
    mount: Mount,
    choice: LabelChoice = ALL_LABELS,
    *,
    needs_lens: bool = True,
) -> Model:
    """Make a model of an archive that was read from `path`, which the messages name."""
    if normalize is not None:
        normalizer(normalize)  # a wrong name is the caller's fault, not the file's
    kept = archive.manifest.mount
    if needs_lens and kept and kept.has_lens and not mount.lens:  # its region would be elsewhere
        raise SettingsError(f"{path}: was taught through a lens calibration; give it, as --lens")
    try:
        return Model(archive, threads, normalize, mount, choice=choice)
    except ValueError as error:
        from edgescene.features.onnx_fields import is_newer_than_ours  # slow to load

        graphs = [archive.svm, *(graph for both in archive.networks for graph in both if graph)]
        if any(map(is_newer_than_ours, graphs)):
            raise ModelFileError(
                f"{path}: the model is too new for onnxruntime {RUNTIME_VERSION} ({error});"
                " upgrade onnxruntime"
            ) from error
        raise damaged(path, str(error)) from error
