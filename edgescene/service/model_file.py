"""The model that a watch runs, which is opened again when its file is replaced."""

import dataclasses
import logging
import threading
import weakref
from collections.abc import Callable
from pathlib import Path

from edgescene.errors import EdgesceneError
from edgescene.model.archive import Archive, read_archive
from edgescene.model.model import Model
from edgescene.service.memory import release_free_memory
from edgescene.sources.images.reader import read_image
from edgescene.sources.live.demo import PHOTOGRAPH

log = logging.getLogger(__name__)

TAUGHT_MODEL = "model.edgescene"  # in a teach folder
# Makes a model of the archive that was read from a path, with the watch's own settings.
Opener = Callable[[Archive, Path], Model]
_Version = tuple[Path, tuple[int, ...] | None]


class Networks:
    """Lets models that were taught on the same network share it, as it is most of their memory."""

    def __init__(self) -> None:
        self._open: weakref.WeakKeyDictionary[Model, tuple[Archive, int]]
        self._open, self._lock = weakref.WeakKeyDictionary(), threading.Lock()

    def load(self, path: Path, opener: Opener, threads: int) -> Model:
        """Open a model file, and use the networks of an open model if they are the same."""
        archive = read_archive(path)
        with self._lock:
            alike = [
                (model, known)
                for model, (known, its_threads) in self._open.items()
                if (_networks(known), its_threads) == (_networks(archive), threads)
            ]
            if alike:
                archive = dataclasses.replace(archive, networks=alike[0][1].networks)
            model = opener(archive, path)
            for other, _ in alike:
                if other.method == model.method:
                    model.observer = other.observer
            if not archive.descriptors:  # whose codebooks are each model's own
                self._open[model] = archive, threads
        return model


def _networks(archive: Archive) -> object:
    return archive.manifest.networks, archive.manifest.descriptors, archive.networks


class ModelFile:
    """The first of `paths` that exists, as a model. The last path must be there at the start.

    Attributes:
        model, path: what is running now.
    """

    def __init__(self, paths: list[Path], load: Callable[[Path], Model]) -> None:
        self.paths, self._load, self._lock = paths, load, threading.Lock()
        self._tried = self._seen = self._version()
        self.path = self._tried[0]
        self.model = load(self.path)
        release_free_memory()

    def poll(self) -> None:
        """Take over a new file, if it has not changed since the last call and so is complete."""
        before, self._seen = self._seen, self._version()
        if self._seen == before:
            self.reload()

    def reload(self) -> None:
        """Take over a new file now. A bad one is refused, with one message."""
        with self._lock:
            if (version := self._version()) == self._tried:
                return
            self._tried, path = version, version[0]
            try:
                self.model, self.path = self.checked(path), path
            except EdgesceneError as error:
                log.warning("%s (the model that is running goes on)", error)
            else:
                log.info("%s: running this model now", path)
            release_free_memory()

    def checked(self, path: Path) -> Model:
        """Load a model and run it once, since some damage shows only then."""
        model = self._load(path)
        model.classify_features(model.observer.extract(read_image(PHOTOGRAPH)))
        return model

    def _version(self) -> _Version:
        for path in self.paths:
            try:
                status = path.stat()
            except OSError:
                continue
            return path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return self.paths[-1], None
