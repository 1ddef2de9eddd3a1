"""What teaching takes from a watch's frames: recordings, unsure frames, and frames to correct."""

import threading
from typing import Any

from edgescene.device.recording import encode_picture
from edgescene.model.archive import BUILTIN
from edgescene.model.tracker import Reading
from edgescene.service.background_queue import BackgroundQueue
from edgescene.service.teaching import unsure
from edgescene.service.teaching.folder import UNSURE, label_for, name_by_time
from edgescene.service.teaching.held import HeldFrames
from edgescene.service.teaching.library import Library
from edgescene.service.teaching.recorder import Recorder
from edgescene.service.watch import Watch

_UNSURE_SHARE = 0.1  # of the folder's limit


class Collector:
    """A sink that keeps a watch's frames for teaching."""

    def __init__(self, watch: Watch, library: Library) -> None:
        self._watch, self._library, mount = watch, library, watch.mount
        # Pictures are kept whole so that the region can change, unless it could not be found again.
        is_final = mount.region and (mount.lens or mount.rotate % 90)
        self._mount = mount if is_final else mount.without_region()
        self.held, self._lock = HeldFrames(self._mount), threading.RLock()
        self._recorder: Recorder | None = None
        self._sampler = unsure.UnsureSampler()
        self._unsure = BackgroundQueue("--teach", self._keep_unsure, 2)

    def publish(self, reading: Reading) -> None:
        """Pass a frame to the recording, and keep it if it is an event's or an unsure one."""
        self.held.publish(reading)
        if reading.frame and self._recorder and self._recorder.is_running:
            self._recorder.offer(reading.frame)
        elif self._is_worth_a_look(reading) and self._sampler.takes(
            reading, self._watch.model.mount
        ):
            self._unsure.put(reading)

    def close(self) -> None:
        """End any recording, and save what is waiting."""
        self.stop_recording()
        self.held.close()
        self._unsure.close()

    def record(self, typed: str) -> None:
        """Start to record a label."""
        with self._lock:
            label = label_for(self._library.folder, typed)
            self.stop_recording()
            self._library.check_room()
            self._recorder = Recorder(self._library, label, self._mount)

    def stop_recording(self) -> None:
        """End the recording, if there is one."""
        if self._recorder:
            self._recorder.stop()

    def summary(self) -> dict[str, Any]:
        """Return its part of what /state says of teaching."""
        return {"held": self.held.keys(), "recording": self._recorder and self._recorder.summary()}

    def _is_worth_a_look(self, reading: Reading) -> bool:
        # The built-in model may be sure of "garage", when the user wants "open" or "closed".
        return self._watch.file.path == BUILTIN or unsure.is_unsure(reading)

    def _keep_unsure(self, reading: Reading) -> None:
        assert reading.frame
        jpeg = encode_picture(reading.frame, self._mount)
        if (room := _UNSURE_SHARE * self._library.limit - len(jpeg)) > 0:
            dropped = unsure.surplus(self._library.pictures()[UNSURE], room)
            self._library.keep_unsure(name_by_time(reading.time), jpeg, dropped)
