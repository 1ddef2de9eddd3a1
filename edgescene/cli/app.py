"""The commands, and how their errors reach the user."""

import logging
import sys
from typing import Annotated

import typer

from edgescene.cli import bench, classify, doctor, evaluate, export, info, normalize, record, run
from edgescene.cli.messages import MessageHandler, complain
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
    logging.getLogger("edgescene").setLevel(logging.INFO)
    try:
        app(prog_name="edgescene")
    except SettingsError as error:
        complain(error)
        sys.exit(2)
    except EdgesceneError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:  # inputs and named outputs have their own errors
        complain(f"cannot write the results: {error.strerror}; choose another place")
        sys.exit(1)
