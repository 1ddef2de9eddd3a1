"""Collecting pictures of a place or a state, for `export` to learn from."""

import math
from collections.abc import Generator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from edgescene.core.frame import Frame
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.errors import SettingsError
from edgescene.model.manifest import is_reserved
from edgescene.model.prediction import UNKNOWN
from edgescene.normalize.resample import upright_pixels
from edgescene.normalize.similarity import Deduplicator
from edgescene.overwrite import Guard
from edgescene.sources.discovery import RECORDING_PREFIX
from edgescene.sources.images.encode import encode_jpeg
from edgescene.sources.images.recorded import with_mount
from edgescene.sources.live.feed import LiveFeed, Offline
from edgescene.util.atomic import make_folder, replacing
from edgescene.util.escape import is_plain

DEFAULT_COUNT, DEFAULT_DURATION = 60, 60  # pictures and seconds, after which a recording ends
OF_A_STILL_VIEW = 10  # pictures, spread over the duration
_LONGEST_SIDE = 1280  # a door of 1% of the frame then has about 100 pixels a side
_ALWAYS_SAVED = 5  # so that a camera that never moves can be taught


def check_label(label: str) -> None:
    """Raise `SettingsError` if a label is reserved or cannot name a folder."""
    if not label.strip() or label[0] == "." or set(label) & set("/\\") or not is_plain(label):
        raise SettingsError(f"{label!r} cannot name a folder; leave out slashes and a leading dot")
    if is_reserved(label):
        raise SettingsError(f"the label {UNKNOWN!r} is reserved; choose another, such as 'other'")


def encode_picture(frame: Frame, mount: Mount) -> bytes:
    """Return the JPEG to teach from. It has the mount applied, and says so."""
    pixels = upright_pixels(mount.apply(frame), _LONGEST_SIDE)
    return with_mount(encode_jpeg(pixels, 92), mount.kept())


def record(
    frames: LiveFeed,
    data: Path,
    label: str,
    mount: Mount = NO_MOUNT,
    shortest_gap: float = 0,
    longest_gap: float = math.inf,
) -> Generator[Path, None, None]:
    """Save the first few frames and each new view after them, and yield their paths.

    Blank frames are never saved. Every call makes a folder of its own, which cross-validation then
    keeps together.

    Args:
        shortest_gap: the seconds between pictures, however much the view changes.
        longest_gap: the seconds after which an unchanged view is saved again.
    """
    check_label(label)
    folder = data / label / f"{RECORDING_PREFIX}{datetime.now():%Y%m%d-%H%M%S-%f}"
    seen, count, saved_at = Deduplicator(), 0, -math.inf
    with closing(frames):
        for frame in frames:
            if isinstance(frame, Offline) or (gap := frame.time - saved_at) < shortest_gap:
                continue
            kind = seen.add(mount.apply(frame))
            is_due = count < _ALWAYS_SAVED or gap >= longest_gap
            if kind == "new" or (kind == "duplicate" and is_due):
                count, saved_at = count + 1, frame.time
                make_folder(folder)
                path = Guard().free_name(folder / f"{count:05}.jpg")
                with replacing(path) as draft:
                    draft.write_bytes(encode_picture(frame, mount))
                yield path
