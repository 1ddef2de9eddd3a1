"""One watch's teaching: what it collects from the camera, and what the page can ask of it."""

import dataclasses
import hashlib
import threading
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from edgescene.core.mount import Mount
from edgescene.device.recording import encode_picture
from edgescene.errors import InputError, SettingsError
from edgescene.model.archive import BUILTIN
from edgescene.model.tracker import Reading
from edgescene.outputs.records import event_record
from edgescene.service.background_queue import BackgroundQueue
from edgescene.service.status import RECENT_EVENTS
from edgescene.service.teaching import recorder, unsure
from edgescene.service.teaching.folder import MODEL, OWN, UNSURE, label_for, name_by_time
from edgescene.service.teaching.library import Library
from edgescene.service.teaching.trainer import Trainer
from edgescene.service.watch import Watch
from edgescene.util.atomic import replacing

_UNSURE_SHARE = 0.1  # of the folder's limit
_HELD_FRAMES = RECENT_EVENTS + 8  # those of the events, and some that were tapped

Box = tuple[float, float, float, float]  # left, top, right, bottom, from 0 to 1


class _Saved(msgspec.Struct, frozen=True):
    """What outlasts a restart: the box that was drawn, and a hash of what the model was taught."""

    region: Box | None = None
    trained: str | None = None


class Held(NamedTuple):
    """A frame that someone may yet give a label."""

    time: datetime
    jpeg: bytes


class Teacher:
    """A sink that keeps a watch's frames for teaching. `mount` is that of the settings."""

    def __init__(self, watch: Watch, library: Library, mount: Mount, normalize: str | None) -> None:
        self._watch, self.library, self._mount = watch, library, mount
        self.trainer = Trainer(library.folder, watch.file, normalize)
        # Pictures are kept whole, so that the region can change; but these cannot be undone for it.
        is_final = mount.region and (mount.lens or mount.rotate % 90)
        self._saved_with = mount if is_final else dataclasses.replace(mount, region=None)
        self._file, self._lock = library.folder / OWN / "state.json", threading.RLock()
        self._saved = _read(self._file)
        self._held: dict[str, Held] = {}
        self._recorder: recorder.Recorder | None = None
        self._sampler = unsure.UnsureSampler()
        self._events = BackgroundQueue("--teach", self.hold, RECENT_EVENTS)
        self._unsure = BackgroundQueue("--teach", self._keep_unsure, 2)

    def publish(self, reading: Reading) -> None:
        """Pass a frame to the recording, and keep it if it is an event's or an unsure one."""
        if reading.frame is None:
            return
        if reading.changed:
            self._events.put(reading)
        if self._recorder and self._recorder.is_running:
            self._recorder.offer(reading.frame)
            return
        is_wanted = self._watch.file.path == BUILTIN or unsure.is_unsure(reading)
        if is_wanted and self._sampler.takes(reading, self._watch.model.mount):
            self._unsure.put(reading)

    def close(self) -> None:
        """End any recording and training."""
        self.stop_recording()
        self.trainer.cancel()
        self._events.close()
        self._unsure.close()

    def hold(self, reading: Reading) -> str:
        """Keep a reading's frame in memory for a while, and return its key, which is its time."""
        assert reading.frame
        key: str = event_record(reading)["time"]
        held = Held(reading.time, encode_picture(reading.frame, self._saved_with))
        with self._lock:
            self._held = dict([*self._held.items(), (key, held)][-_HELD_FRAMES:])
        return key

    def held(self, key: str) -> Held:
        """Return a frame that is held, or raise `InputError`."""
        if not (held := self._held.get(key)):
            raise InputError("that picture is too old, and is no longer kept")
        return held

    def correct(self, key: str, label: str) -> None:
        """Give a held frame its right label, and train again if the model is a taught one."""
        time, jpeg = self.held(key)
        self.library.correct(label, name_by_time(time), jpeg)
        if self._is_taught:
            self.train()

    def undo(self) -> None:
        """Take back the last change to the pictures, and what a correction has taught."""
        self.stop_recording()
        if self.library.undo().is_correction and self._is_taught:
            self.train()

    def record(self, label: str) -> None:
        """Start to record a label."""
        with self._lock:
            self.stop_recording()
            self.library.check_room()
            label = label_for(self.library.folder, label)
            self._recorder = recorder.Recorder(self.library, label, self._saved_with)

    def stop_recording(self) -> None:
        """End the recording, if there is one."""
        if self._recorder:
            self._recorder.stop()

    def set_region(self, box: Box | None) -> None:
        """Choose the part of the upright picture to train on. With none, `export` chooses."""
        if self._mount.region:
            raise SettingsError("the settings file gives the region; remove it there to draw one")
        try:
            Mount(region=box)
        except ValueError as error:
            raise SettingsError(str(error)) from error
        self._save(region=box)

    def train(self) -> None:
        """Train on the pictures as they are now."""
        mount, fingerprint = self._training_mount(), self._fingerprint()
        self.trainer.train(mount, lambda: self._save(trained=fingerprint))

    def go_back(self) -> None:
        """Run the model before."""
        self.trainer.go_back()
        self._save(trained=None)

    def summary(self) -> dict[str, Any]:
        """Return what /state says of teaching."""
        pictures, change, active = self.library.pictures(), self.library.last_change, self._recorder
        accuracy = self._watch.file.model.manifest.accuracy
        return {
            "labels": [
                {"name": label, "count": len(sizes), "cover": max(sizes, default=None)}
                for label, sizes in pictures.items()
                if label != UNSURE
            ],
            "unsure": len(pictures[UNSURE]),
            "megabytes": [round(self.library.used() / 1e6, 1), self.library.limit / 1e6],
            "held": list(self._held),
            "undo": change and change.text,
            "recording": active
            and {
                "label": active.label,
                "count": active.count,
                "is_running": active.is_running,
                "error": active.failure,
            },
            "region": self._saved.region,
            "is_region_fixed": bool(self._mount.region),
            "training": dataclasses.asdict(self.trainer.progress),
            "model": {
                "is_taught": self._is_taught,
                "is_builtin": self._watch.file.path == BUILTIN,
                "is_current": self._is_taught and self._saved.trained == self._fingerprint(),
                "accuracy": accuracy and dataclasses.asdict(accuracy),
                "can_go_back": self.trainer.can_go_back,
            },
        }

    @property
    def _is_taught(self) -> bool:
        return self._watch.file.path == self._watch.file.paths[0]

    def _training_mount(self) -> Mount:
        if self._mount.region or not self._saved.region:
            return self._mount
        return dataclasses.replace(self._mount, region=self._saved.region, region_last=True)

    def _fingerprint(self) -> str:
        taught = [sizes for label, sizes in self.library.pictures().items() if label != UNSURE]
        return hashlib.sha256(repr((taught, self._mount, self._saved.region)).encode()).hexdigest()

    def _keep_unsure(self, reading: Reading) -> None:
        assert reading.frame
        jpeg = encode_picture(reading.frame, self._saved_with)
        room = _UNSURE_SHARE * self.library.limit - len(jpeg)
        if room > 0:
            dropped = unsure.surplus(self.library.pictures()[UNSURE], room)
            self.library.keep_unsure(name_by_time(reading.time), jpeg, dropped)

    def _save(self, **changes: Any) -> None:
        with self._lock, replacing(self._file) as draft:
            self._saved = msgspec.structs.replace(self._saved, **changes)
            draft.write_bytes(msgspec.json.encode(self._saved))


def _read(path: Path) -> _Saved:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Saved) if path.exists() else _Saved()
    except (ValueError, OSError) as error:
        raise SettingsError(f"{path}: cannot be read ({error}); delete it") from error
