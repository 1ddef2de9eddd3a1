"""The commands, and how their errors reach the user."""

import errno
import logging
import sys
import warnings
from typing import Annotated

import typer

from edgescene.cli import bench, classify, doctor, evaluate, export, info, normalize, record, run
from edgescene.cli.command import StrictCommand
from edgescene.cli.messages import MessageHandler, print_error
from edgescene.errors import EdgesceneError, SettingsError
from edgescene.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    classify.classify,
    run.run,
    record.record,
    export.export,
    evaluate.evaluate,
    normalize.normalize,
    info.info,
    doctor.doctor,
    bench.bench,
):
    app.command(cls=StrictCommand)(command)


@app.callback(invoke_without_command=True)
def overview(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Tell what kind of place a camera, a video or a photograph shows."""
    if version:
        print(f"edgescene {__version__}")
        raise typer.Exit


def run_command() -> None:
    """Run the command line. Exit with 2 for wrong settings, and with 1 for other errors."""
    logging.getLogger("edgescene").addHandler(MessageHandler())
    logging.getLogger("edgescene").setLevel(logging.INFO)
    # These would print their own account of what our messages already say.
    for name in ("picamera2", "picamera2.picamera2"):
        logging.getLogger(name).disabled = True
    logging.getLogger("waitress").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module=r"PIL\.")  # of metadata, which changes no pixel
    try:
        app(prog_name="edgescene")
    except EdgesceneError as error:
        print_error(error)
        sys.exit(2 if isinstance(error, SettingsError) else 1)
    except OSError as error:  # inputs and named outputs have their own errors
        print_error(describe(error))
        sys.exit(1)


def describe(error: OSError) -> str:
    """Return the message for a system error that no part of the program expected."""
    cause = error.strerror or str(error)
    if error.filename:
        return f"{error.filename}: {cause}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # only writing gives these
        return f"cannot write the results: {cause}; choose another place"
    return f"the system reports an error: {cause}"
