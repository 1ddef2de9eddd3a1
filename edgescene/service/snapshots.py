"""Saving a picture of each new scene, within a limit on disk space."""

import re
from datetime import UTC
from pathlib import Path

from edgescene.core.frame import Frame
from edgescene.core.mount import Mount
from edgescene.errors import OutputError
from edgescene.model.tracker import Reading
from edgescene.normalize.resample import upright_pixels
from edgescene.overwrite import Guard
from edgescene.sources.images.encode import encode_jpeg
from edgescene.util.atomic import cannot_write, make_folder, replacing
from edgescene.util.escape import for_file_name

_OURS = re.compile(r"edgescene-\d{8}T\d{6}\.\d{3}Z-[\w-]*\.jpg")
_LONGEST_SIDE = 1280


def picture_of(frame: Frame, mount: Mount) -> bytes:
    """Return a frame as a JPEG for people to look at."""
    return encode_jpeg(upright_pixels(mount.apply(frame), _LONGEST_SIDE), 85)


class Snapshots:
    """A folder of snapshots, in which the oldest make way. Other files are never touched."""

    def __init__(self, folder: Path, megabytes: float, mount: Mount) -> None:
        self._folder, self._limit, self._mount = folder.absolute(), megabytes * 1e6, mount
        make_folder(folder)
        try:
            ours = sorted(path for path in self._folder.iterdir() if _OURS.fullmatch(path.name))
            self._sizes = {path: path.stat().st_size for path in ours}
        except OSError as error:
            raise cannot_write(folder, error) from error

    def save(self, reading: Reading) -> Path | None:
        """Save a reading's frame and return the path, or None if the source is offline."""
        if reading.frame is None or reading.label is None:
            return None
        content = picture_of(reading.frame, self._mount)
        if len(content) > self._limit:
            raise OutputError(
                f"a picture of {len(content) / 1e6:.2f} MB is over the limit by itself; raise"
                " --snapshot-limit"
            )
        total = sum(self._sizes.values()) + len(content)
        while total > self._limit:
            oldest = next(iter(self._sizes))
            total -= self._sizes.pop(oldest)
            oldest.unlink(missing_ok=True)
        stamp = f"{reading.time.astimezone(UTC):%Y%m%dT%H%M%S.%f}"[:-3]
        name = f"edgescene-{stamp}Z-{for_file_name(reading.label)}.jpg"
        path = Guard().free_name(self._folder / name)
        with replacing(path) as draft:
            draft.write_bytes(content)
        self._sizes[path] = len(content)
        return path
