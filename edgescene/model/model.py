"""A loaded model: frame in, prediction out."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from edgescene.errors import IncompleteVideoError, InputError, ModelFileError
from edgescene.features.network import Network
from edgescene.features.session import RUNTIME_VERSION, Session
from edgescene.model.archive import BUILTIN, Archive, damaged, read_archive
from edgescene.model.prediction import UNKNOWN, Prediction, Segment, Setting
from edgescene.normalize.methods import normalizer
from edgescene.sources.files import is_still
from edgescene.sources.frame import Frame, Pixels
from edgescene.sources.images import frame_of, read_image
from edgescene.timeline.partition import partition
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE, checked_min_scene

AnyPath = str | os.PathLike[str]
_SAMPLES_A_SECOND = 4  # puts a boundary within an eighth of a second of the cut


class Model:
    """Made by `load`. It keeps no state between calls, and threads may share it."""

    def __init__(self, archive: Archive, threads: int = 1, normalize: str | None = None) -> None:
        self.manifest = archive.manifest
        self.labels = archive.manifest.labels
        self._views = normalizer(normalize or self.manifest.normalize)
        self._network = Network(archive.network, threads)
        self._svm = Session(archive.svm)
        if (
            self._network.size != self.manifest.preprocessing.size
            or self._svm.input_shape != (self._network.width,)
            or self._svm.output_shape != (len(self.labels),)
        ):
            raise ValueError("its manifest, network and SVM do not fit together")

    def classify(self, picture: Pixels | Frame | Image.Image | AnyPath) -> Prediction:
        """Classify a uint8 RGB or grey array, a `Frame`, a Pillow image or a picture file.

        Raises:
            InputError: if the file cannot be read.
        """
        frame = _as_frame(picture)
        features, blank = self._network.look(frame, self._views(frame))
        probabilities = self._svm(features).mean(axis=0)
        best = probabilities.argmax()
        unknown = blank and self.manifest.blank_is_unknown
        label, confidence = (UNKNOWN, 1.0) if unknown else (self.labels[best], probabilities[best])
        setting = self.manifest.settings.get(label)
        return Prediction(label, float(confidence), setting, self.labels, probabilities)

    def timeline(
        self,
        path: AnyPath,
        *,
        min_scene: float = DEFAULT_MIN_SCENE,
        video_fps: float | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Iterator[Segment]:
        """A video's scenes, in order and without gaps. The first comes when all is decoded.

        Args:
            min_scene: the shortest scene to report, in seconds.
            video_fps: the frame rate of a raw stream, which has no timestamps.
            progress: called with the share that is done, from 0 to 1.

        Raises:
            InputError: if the file cannot be read.
            IncompleteVideoError: after the last segment, if the file is damaged or cut short.
        """
        from edgescene.sources.video import Video  # FFmpeg is slow to load

        path, min_scene = Path(path), checked_min_scene(min_scene)
        if is_still(path):
            raise InputError(f"{path}: a still picture has no timeline; classify it instead")
        starts, scores, fault = [], [], None
        with Video(path, video_fps) as video:
            try:
                for start, frame in video.samples(_SAMPLES_A_SECOND):
                    starts.append(start)
                    scores.append(self.classify(frame).scores())
                    if progress:
                        progress(video.share_read())
            except IncompleteVideoError as error:
                fault = error
        for span in partition(np.array([*starts, video.end]), np.array(scores), min_scene):
            label, setting = self.scene(span.scene)
            yield Segment(span.start, span.end, label, span.score, setting, complete=not fault)
        if fault:
            raise fault

    def scene(self, index: int) -> tuple[str, Setting | None]:
        """The label and setting at an index of `Prediction.scores()`."""
        label = (*self.labels, UNKNOWN)[index]
        return label, self.manifest.settings.get(label)


def load(
    path: AnyPath | None = None, threads: int | None = None, *, normalize: str | None = None
) -> Model:
    """Open a model file, or with no path the built-in model.

    Args:
        threads: for the network. The default is one, which costs the least CPU for each frame.
        normalize: `none` or `affine`, in place of the method that the model was made with.

    Raises:
        ModelFileError: if the file is missing, damaged or too new.
    """
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be 1 or more, not {threads}")
    if normalize is not None:
        normalizer(normalize)  # a wrong name is the caller's fault, not the file's
    path = BUILTIN if path is None else Path(path)
    archive = read_archive(path)
    try:
        return Model(archive, threads or 1, normalize)
    except ValueError as error:
        if "IR version" in str(error) or "opset" in str(error).lower():
            raise ModelFileError(
                f"{path}: the model is too new for onnxruntime {RUNTIME_VERSION} ({error});"
                " upgrade onnxruntime"
            ) from error
        raise damaged(path, str(error)) from error


def _as_frame(picture: Pixels | Frame | Image.Image | AnyPath) -> Frame:
    if isinstance(picture, Frame):
        return picture
    if isinstance(picture, np.ndarray):
        return Frame.from_rgb(picture)
    if isinstance(picture, Image.Image):
        return frame_of(picture)
    if isinstance(picture, str | os.PathLike):
        return read_image(Path(picture))
    raise TypeError(
        f"give an array, a Frame, a Pillow image or a path, not {type(picture).__name__}"
    )
