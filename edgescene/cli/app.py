"""The commands, and how their errors reach the user."""

import logging
import sys
from typing import Annotated

import typer

from edgescene import __version__
from edgescene.cli import classify, export, info, run
from edgescene.cli.messages import MessageHandler, complain
from edgescene.errors import EdgesceneError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (classify.classify, run.run, export.export, info.info):
    app.command()(command)


@app.callback(invoke_without_command=True)
def overview(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Tell what kind of place a camera, a video or a photograph shows."""
    if version:
        print(f"edgescene {__version__}")
        raise typer.Exit


def run_command() -> None:
    logging.getLogger("edgescene").addHandler(MessageHandler())
    try:
        app(prog_name="edgescene")
    except EdgesceneError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:  # inputs and named outputs have their own errors
        complain(f"cannot write the results: {error.strerror}; choose another place")
        sys.exit(1)
