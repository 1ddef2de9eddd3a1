"""The process that trains: `export`, at the lowest priority.

It loads its libraries, reads a `Job` from standard input, and writes a `Message` a line.
"""

import logging
import os
import select
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

IDLE = 120  # seconds for which it waits for a job


class Job(msgspec.Struct):
    """The arguments of `export`. `mount` has those of a `Mount`."""

    data: str
    output: str
    normalize: str
    mount: dict[str, object]
    labels: tuple[str, ...] | None


class Message(msgspec.Struct, omit_defaults=True):
    """Progress, a warning, or how it ended: with an error, or with each label's share correct."""

    stage: str | None = None
    share: float = 0.0
    warning: str | None = None
    error: str | None = None
    recall: dict[str, float] | None = None


def main() -> None:
    """Train once."""
    os.nice(19)
    with suppress(OSError):  # if memory runs out, Linux is to end this process and not the service
        Path("/proc/self/oom_score_adj").write_text("1000")
    logging.getLogger("edgescene").addHandler(_Warnings(logging.WARNING))
    from edgescene.errors import EdgesceneError

    try:
        _train()
    except EdgesceneError as error:
        _say(Message(error=str(error)))


def _train() -> None:
    from edgescene.core.mount import Mount
    from edgescene.errors import needing_extra

    with needing_extra("training", "export"):
        from edgescene.export.recipe import Recipe
        from edgescene.export.teach import teach

    if not (select.select([sys.stdin], [], [], IDLE)[0] and (line := sys.stdin.buffer.readline())):
        return
    job = msgspec.json.decode(line, type=Job)
    mount = Mount(**job.mount)  # type: ignore[arg-type]
    recipe = Recipe(job.data, job.output, normalize=job.normalize, mount=mount, labels=job.labels)
    report = teach(recipe, progress=lambda stage, share: _say(Message(stage, share)))
    _say(Message(recall=report.recall))


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(Message(warning=record.getMessage().encode(errors="replace").decode()))


def _say(message: Message) -> None:
    os.write(sys.stdout.fileno(), msgspec.json.encode(message) + b"\n")


if __name__ == "__main__":
    main()
