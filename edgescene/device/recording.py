"""Collecting varied pictures of a place, for `export` to learn from."""

from collections.abc import Generator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.errors import SettingsError
from edgescene.model.manifest import is_reserved
from edgescene.model.prediction import UNKNOWN
from edgescene.normalize.resample import upright_pixels
from edgescene.normalize.similarity import Deduplicator
from edgescene.overwrite import Guard
from edgescene.sources.discovery import RECORDING_PREFIX
from edgescene.sources.images.encode import encode_jpeg
from edgescene.sources.live.feed import LiveFeed, Offline
from edgescene.util.atomic import make_folder, replacing

_LONGEST_SIDE = 640


def check_label(label: str) -> None:
    """Raise `SettingsError` if a label is reserved or cannot name a folder."""
    if not label.strip() or label[0] == "." or set(label) & set("/\\") or not label.isprintable():
        raise SettingsError(f"{label!r} cannot name a folder; leave out slashes and a leading dot")
    if is_reserved(label):
        raise SettingsError(f"the label {UNKNOWN!r} is reserved; choose another, such as 'other'")


def record(
    frames: LiveFeed, data: Path, label: str, mount: Mount = NO_MOUNT
) -> Generator[Path, None, None]:
    """Save each frame that is neither blank nor a duplicate, and yield its path.

    Every call makes a folder of its own, which cross-validation then keeps together.
    """
    check_label(label)
    folder = data / label / f"{RECORDING_PREFIX}{datetime.now():%Y%m%d-%H%M%S-%f}"
    seen = Deduplicator()
    with closing(frames):
        mounted = (mount.apply(frame) for frame in frames if not isinstance(frame, Offline))
        for count, frame in enumerate((f for f in mounted if seen.add(f) == "new"), 1):
            make_folder(folder)
            path = Guard().free_name(folder / f"{count:05}.jpg")
            with replacing(path) as draft:
                draft.write_bytes(encode_jpeg(upright_pixels(frame, _LONGEST_SIDE), 92))
            yield path
