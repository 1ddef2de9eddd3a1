"""The entry point: prepares the process, and only then loads the libraries."""

import gc
import io
import os
import signal
import sys


def main() -> None:
    # Unwind as for Ctrl-C, so that the camera is released and no draft is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not {"export", "evaluate"} & set(sys.argv[1:2]):
        # Our matrices are 3x3, and NumPy's idle threads would only spin.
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
