"""Where a run's records go."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from edgescene.batch.job import Job
from edgescene.batch.journal import Journal
from edgescene.util.atomic import cannot_write, replacing


@contextmanager
def destination(output: Path | None, job: Job) -> Iterator[tuple[TextIO, Journal]]:
    """Standard output, or a draft of `output` and the journal that lets it be resumed."""
    if output is None:
        yield sys.stdout, Journal(None, "")
        return
    with ExitStack() as opened:
        try:  # first, so that it goes only once the output is in place
            journal = opened.enter_context(Journal(output, job.identity()))
        except OSError as error:
            raise cannot_write(output, error) from error
        draft = opened.enter_context(replacing(output))
        with draft.open("w", -1, "utf-8", "backslashreplace", newline="") as stream:
            yield stream, journal
