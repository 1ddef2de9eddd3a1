"""What live sources have in common."""

import re
from collections.abc import Generator
from typing import NamedTuple

from edgescene.sources.frame import Frame

READ_TIMEOUT = 7.0  # seconds after which a feed should give up by itself, and clean up


class Offline(NamedTuple):
    """Stands in for frames, about once a second, while a source is lost."""

    cause: str


# Opens its device at the first `next`, releases it when closed, and raises CameraError if it fails.
Feed = Generator[Frame, None, None]
LiveFeed = Generator[Frame | Offline, None, None]


def without_secrets(url: str) -> str:
    """The URL less its user, password and query, for messages."""
    bare = re.sub(r"(?s)\?.*", "", re.sub(r"(?s)^([\w+.-]+://)?.*@", r"\1", url))
    if "?" in url.partition("@")[0] and "=" in url.partition("@")[0] and "@" in url:
        return url.partition(":")[0] + "://..."  # the @ may be part of a password in the query
    # Some cameras take them in the path: /user=admin_password=1234_channel=1
    return re.sub(r"(?is)/[^/]*(pass|pwd|token|key|secret)[^/]*=.*", "/...", bare)
