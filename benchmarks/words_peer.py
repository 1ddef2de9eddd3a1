"""The words peer: SigLIP in int8 on two frames a second, with a sentence for each label."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from scipy.special import softmax

from benchmarks.footage import RATE
from edgescene.export.named.sentences import embedded, sentence_for
from edgescene.features.session import Session
from edgescene.util.cache import cache_folder

STEP = 0.5  # seconds


class SavedPasses:
    """Stands in for SigLIP's session, and keeps each embedding on disk.

    Attributes:
        count: of the passes that were asked for, whether or not they had been saved.
        seconds: of CPU time spent in here.
    """

    def __init__(self, graph: bytes) -> None:
        self._session = Session(graph, reduced_range=True)
        self._folder = cache_folder() / "siglip" / hashlib.sha256(graph).hexdigest()[:16]
        self._folder.mkdir(parents=True, exist_ok=True)
        self.count, self.seconds = 0, 0.0

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        started = time.process_time()
        file = self._folder / f"{hashlib.sha256(batch.tobytes()).hexdigest()}.npy"
        if not file.exists():
            np.save(file, self._session(batch)[0])
        embedding = np.load(file)
        self.count, self.seconds = self.count + 1, self.seconds + time.process_time() - started
        return [embedding]

    def cost(self) -> float:
        """Return the median CPU seconds of a real pass, now."""
        batch, marks = blob(np.zeros((8, 8, 3), np.uint8)), []
        for _ in range(10):
            self._session(batch)
            marks.append(time.process_time())
        return float(np.median(np.diff(marks)))


class WordsPeer:
    """It has the same graph as our model, so that only the way of using it differs."""

    def __init__(self, passes: SavedPasses, labels: Sequence[str]) -> None:
        self._passes, self._sentences = passes, embedded([*map(sentence_for, labels)])

    def scores(self, batch: np.ndarray) -> np.ndarray:
        return softmax(self._sentences @ self._passes(batch)[0][0])


def blob(bgr: np.ndarray) -> np.ndarray:
    return cv2.dnn.blobFromImage(bgr, 1, (224, 224), swapRB=True)


def blobs_of(video: Path) -> Iterator[np.ndarray]:
    """Grab every frame, and yield the network's input for the middle of each step."""
    capture, number = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1]), 0
    frames = round(STEP * RATE)
    while capture.grab():
        if number % frames == frames // 2:
            yield blob(capture.retrieve()[1])
        number += 1
