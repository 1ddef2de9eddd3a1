"""The entry point: prepares the process, and only then loads the libraries."""

import gc
import io
import os
import signal
import sys


def main() -> None:
    """Set up signals, threads and output encoding, and run the command line."""
    # Unwind as for Ctrl-C, so that the camera is released and no draft is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Only teaching has large matrices, and elsewhere NumPy's idle threads would spin. They start
    # when NumPy loads, which is before typer can say which command this is.
    if sys.argv[1:2] not in (["export"], ["evaluate"]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The cameras' libraries would print their own account of what our errors already say.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:FATAL")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        # Imports make many lasting objects and no garbage. Searching them slows start and exit.
        gc.disable()
        from edgescene.cli.app import run_command

        gc.freeze()
        gc.enable()
        run_command()
    except KeyboardInterrupt:
        sys.exit(130)
