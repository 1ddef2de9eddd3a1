"""What live sources have in common."""

import re
from collections.abc import Generator
from typing import NamedTuple

from edgescene.core.frame import Frame
from edgescene.sources.live.network.url import split_login

READ_TIMEOUT = 7.0  # seconds after which a feed should give up by itself, and clean up


class Offline(NamedTuple):
    """Stands in for frames, about once a second, while a source is lost."""

    cause: str


# Opens its device at the first `next`, releases it when closed, and raises CameraError if it fails.
Feed = Generator[Frame, None, None]
# Such a feed may also give None while it waits for its next turn, to show that all is well.
PolledFeed = Generator[Frame | None, None, None]
LiveFeed = Generator[Frame | Offline, None, None]


def without_secrets(url: str) -> str:
    """Remove a URL's user, password and query, for messages.

    >>> without_secrets("rtsp://admin:secret@camera.local/live?token=1")
    'rtsp://camera.local/live'
    """
    bare = split_login(url)[0] if "://" in url else url.rpartition("@")[2]
    # What is left may be part of a password if it has an @, or a port that is no number.
    if "@" in bare or re.match(r"[\w+.-]+://[^/?#\[]*:\d*[^\d/?#]", bare):
        return url.partition(":")[0] + "://..."
    # Some cameras take them in the path: /user=admin_password=1234_channel=1
    return re.sub(r"(?is)/[^/]*(pass|pwd|token|key|secret)[^/]*=.*", "/...", bare.partition("?")[0])
