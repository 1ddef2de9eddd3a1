"""The commands, the checks on all their options, and how their errors reach the user."""

import errno
import logging
import sys
import warnings
from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from edgescene.cli import bench, classify, doctor, evaluate, export, info, normalize, record, run
from edgescene.cli.messages import MessageHandler, print_error, wrong_usage
from edgescene.errors import EdgesceneError, SettingsError
from edgescene.version import __version__


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer's help would show `--xmp <bool>`, as if a flag took a value."""
    for option in parameters:
        if isinstance(option, TyperOption) and option.is_flag:
            option.metavar = ""
    return parameters


class Commands(TyperGroup):
    """The program itself."""

    def get_params(self, ctx: Any) -> list[Any]:
        """Return its options, with `--help`."""
        return _with_bare_flags(super().get_params(ctx))


class StrictCommand(TyperCommand):
    """Refuses an option that takes one value, if it is repeated or empty.

    Click would keep only the last. An empty value is most often a shell variable that is not set.
    """

    def get_params(self, ctx: Any) -> list[Any]:
        """Return its arguments and options, with `--help`."""
        return _with_bare_flags(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Check the options, and then parse them as usual."""
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if not isinstance(option, TyperOption) or option.multiple:
                continue
            name = " or ".join([option.opts[0], *option.secondary_opts])
            if count > 1 and (option.secondary_opts or not option.is_flag):
                wrong_usage(f"{name} is given {count} times, but takes one value; give it once")
            if values.get(option.name or "") == "":
                wrong_usage(f"{name} is empty; give it a value, or leave it out")
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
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
