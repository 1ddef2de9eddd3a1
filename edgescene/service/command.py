"""`--on-change`: the user's own command, with the event in its environment."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from edgescene.errors import OutputError
from edgescene.outputs.records import Record

_LONGEST_RUN = 60.0  # seconds
_OURS_ONLY = ("EDGESCENE_MQTT_PASSWORD", "EDGESCENE_PREVIEW_TOKEN", "NOTIFY_SOCKET")


def run_command(command: str, event: Record, snapshot: Path | None) -> None:
    """Run a shell command with the event in its environment, or raise `OutputError`.

    The shell gets the line as the user wrote it, so a label is never run as code.
    """
    environment = {name: value for name, value in os.environ.items() if name not in _OURS_ONLY}
    for name, value in (event | {"snapshot": snapshot}).items():
        environment[f"EDGESCENE_{name.upper()}"] = "" if value is None else str(value)
    with subprocess.Popen(
        command,
        shell=True,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,  # standard output is for the records
        start_new_session=True,
    ) as process:
        try:
            status = process.wait(_LONGEST_RUN)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise OutputError(
                f"it was stopped after {_LONGEST_RUN:g} s; end a long job's line with &"
            ) from None
    if status:
        raise OutputError(f"it ended with status {status}; try it by hand")
