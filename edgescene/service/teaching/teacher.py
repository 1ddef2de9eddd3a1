"""One watch's teaching: when to train, and with which region and labels."""

import dataclasses
import hashlib
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from edgescene.core.mount import Mount
from edgescene.errors import InputError, SettingsError
from edgescene.model.archive import BUILTIN
from edgescene.model.vocabulary import name_key
from edgescene.service.teaching.collector import Collector
from edgescene.service.teaching.folder import OWN, UNSURE, is_single_frame, label_for
from edgescene.service.teaching.library import Library
from edgescene.service.teaching.state import Box, read_state, write_state
from edgescene.service.teaching.trainer import Trainer, Training
from edgescene.service.teaching.worker_process import WorkerProcess
from edgescene.service.watch import Watch

# With so many pictures a correction says little about the region, and one that moved would have
# them all read again.
_ENOUGH_FOR_A_REGION = 60


class Teacher:
    """What the page can ask of a watch.

    Args:
        builtin: the labels that the settings take from the built-in model, if they run that.
    """

    def __init__(
        self,
        watch: Watch,
        library: Library,
        process: WorkerProcess,
        normalize: str,
        builtin: tuple[str, ...] | None,
    ) -> None:
        self._watch, self._normalize, self._builtin = watch, normalize, builtin
        self._file, self._lock = library.folder / OWN / "state.json", threading.Lock()
        self._state = read_state(self._file)
        self.library, self.collector = library, Collector(watch, library)
        self.trainer = Trainer(library.folder, watch.file, process)

    def close(self) -> None:
        """End any recording and training."""
        self.collector.close()
        self.trainer.cancel()

    def correct(self, key: str, label: str) -> None:
        """Give a held frame its right label, and train, unless that would lose a model's labels."""
        jpegs, label = self.collector.held.jpegs(key), label_for(self.library.folder, label)
        self.library.correct(label, jpegs)
        missing = {*map(name_key, self._watch.file.model.labels)} - {*map(name_key, self._usable())}
        if not self._lack() and (self._is_taught or self._builtin or not missing):
            remark = partial(self._remark, next(iter(jpegs.values())), label)
            self._train(self._correcting_mount(), remark)

    def undo(self) -> None:
        """Take back the last change to the pictures, and what a correction has taught."""
        self.collector.stop_recording()
        if not self.library.undo().is_correction:
            return
        self.trainer.cancel()
        if self._is_taught and self._lack():
            self.go_back(to_the_start=True)
        elif self._is_taught and self._state.trained != self._fingerprint():
            self._train(self._correcting_mount())

    def set_region(self, box: Box | None) -> None:
        """Choose the part of the upright picture to train on. With none, `export` chooses."""
        if self._watch.mount.region:
            raise SettingsError("the settings file gives the region; remove it there to draw one")
        try:
            Mount(region=box)
        except ValueError as error:
            raise SettingsError(str(error)) from error
        self._save(region=box)

    def keep_builtin(self, is_kept: bool) -> None:
        """Choose whether the next model has the built-in labels too."""
        self._save(keeps_builtin=is_kept)

    def train(self) -> None:
        """Train on the pictures as they are now."""
        self.collector.stop_recording()
        if lack := self._lack():
            raise InputError(lack)
        self._train(self.mount())

    def go_back(self, to_the_start: bool = False) -> None:
        """Run the model before."""
        self.trainer.go_back(to_the_start)
        self._save(trained=None, recall={})

    def mount(self) -> Mount:
        """Return the settings' mount, with the region that was drawn."""
        if self._watch.mount.region or not self._state.region:
            return self._watch.mount
        return dataclasses.replace(self._watch.mount, region=self._state.region, region_last=True)

    def summary(self) -> dict[str, Any]:
        """Return what /state says of teaching."""
        library, manifest = self.library, self._watch.file.model.manifest
        change, recall = library.last_change, self._state.recall
        return {
            "labels": [
                {
                    "name": label,
                    "count": len(sizes),
                    "cover": next(reversed(sizes.items()), None),
                    "recall": recall.get(label),
                }
                for label, sizes in library.labelled().items()
            ],
            "unsure": len(library.pictures()[UNSURE]),
            "megabytes": [round(library.used() / 1e6, 1), library.limit / 1e6],
            "undo": change and change.text,
            "region": self._state.region,
            "is_region_fixed": bool(self._watch.mount.region),
            "keeps_builtin": self._builtin and bool(self._named()),
            "lack": self._lack(),
            "training": dataclasses.asdict(self.trainer.progress),
            "model": {
                "origin": self._origin,
                "labels": len(manifest.labels),
                "is_current": self._is_taught and self._state.trained == self._fingerprint(),
                "accuracy": manifest.accuracy and dataclasses.asdict(manifest.accuracy),
                "can_go_back": self.trainer.can_go_back,
            },
        } | self.collector.summary()

    @property
    def _is_taught(self) -> bool:
        return self._watch.file.path == self._watch.file.paths[0]

    @property
    def _origin(self) -> str:
        if self._is_taught:
            return "taught"
        return "builtin" if self._watch.file.path == BUILTIN else "settings"

    def _usable(self) -> list[str]:
        return [label for label, sizes in self.library.labelled().items() if len(sizes) > 1]

    def _lack(self) -> str | None:
        """What must be done before it can train."""
        if len(self._usable()) >= (1 if self._named() else 2):
            return None
        return "record a second label first" if self._usable() else "record a label first"

    def _named(self) -> tuple[str, ...] | None:
        """Corrections add to the built-in labels. Whoever records two labels wants those alone."""
        if (is_kept := self._state.keeps_builtin) is None:
            labelled = self.library.labelled().values()
            is_kept = sum(not all(map(is_single_frame, sizes)) for sizes in labelled) < 2
        return self._builtin if is_kept else None

    def _correcting_mount(self) -> Mount:
        """The running model's region stays, if nothing but pictures of its labels is new."""
        mount, model = self.mount(), self._watch.file.model
        is_settled = sum(map(len, self.library.labelled().values())) >= _ENOUGH_FOR_A_REGION
        is_alike = self._is_taught and {*self._usable()} == {*self._state.recall}
        return mount.over(model.manifest.mount) if is_settled and is_alike else mount

    def _remark(self, jpeg: bytes, label: str) -> str | None:
        """Say so if a correction has not been enough."""
        if name_key(answer := self._watch.file.model.classify(jpeg).label) == name_key(label):
            return None
        return f"the new model still calls that “{answer}”; add more pictures like it"

    def _train(self, mount: Mount, remark: Callable[[], str | None] = lambda: None) -> None:
        fingerprint = self._fingerprint()

        def on_success(recall: dict[str, float]) -> str | None:
            self._save(trained=fingerprint, recall=recall)
            return remark()

        self.trainer.train(Training(mount, self._normalize, self._named(), on_success))

    def _fingerprint(self) -> str:
        taught_from = self.library.labelled(), self.mount(), self._named()
        return hashlib.sha256(repr(taught_from).encode()).hexdigest()

    def _save(self, **changes: Any) -> None:
        with self._lock:
            write_state(self._file, state := msgspec.structs.replace(self._state, **changes))
            self._state = state
