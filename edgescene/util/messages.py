"""Keeping the warnings and errors of a run, so that a report can repeat them."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler


@contextmanager
def recorded_messages() -> Iterator[list[logging.LogRecord]]:
    """Yield a list that receives the library's warnings and errors until the block ends."""
    logger, handler = logging.getLogger("edgescene"), BufferingHandler(sys.maxsize)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
