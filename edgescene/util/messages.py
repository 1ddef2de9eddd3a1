"""Keeping the warnings and errors of a run, so that a report can repeat them."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler


@contextmanager
def recorded_messages(level: int = logging.WARNING) -> Iterator[list[logging.LogRecord]]:
    """Yield a list that receives the library's messages, from `level` up, until the block ends."""
    logger, handler = logging.getLogger("edgescene"), BufferingHandler(sys.maxsize)
    handler.setLevel(level)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
