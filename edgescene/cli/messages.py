"""Messages for people. They go to standard error, one line each."""

import logging
import sys
from typing import NoReturn

import typer

from edgescene.cli.footer import erase
from edgescene.util.escape import for_terminal


def print_error(message: object) -> None:
    """Print a message as one escaped line on standard error."""
    erase()
    print(f"edgescene: {for_terminal(str(message))}", file=sys.stderr, flush=True)


def wrong_usage(message: str) -> NoReturn:
    """Print a message, and exit with status 2."""
    print_error(message)
    raise typer.Exit(2)


class MessageHandler(logging.Handler):
    """Shows the library's warnings."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print a log message."""
        print_error(record.getMessage())
