"""Whole commands: how soon they answer, and how much memory they hold."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import interleaved, report
from edgescene.cache import cache_folder
from edgescene.sources.sample import PHOTOGRAPH

_EDGESCENE = Path(sys.executable).with_name("edgescene")
# A fresh parent, because a child's peak memory starts from that of the process that forked it.
_PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def start_up() -> None:
    baseline = "import onnxruntime, cv2, typer"
    contenders = {
        baseline: lambda: _run(sys.executable, "-c", baseline),
        "edgescene classify one.jpg": lambda: _run(_EDGESCENE, "classify", PHOTOGRAPH),
    }
    report("Start-up", interleaved(contenders, 20), baseline)


def memory(video: Path) -> None:
    print("\nPeak resident memory of the live loop, 15 s at 30 frames a second")
    for source in (["--sample"], ["--source", video]):
        command = [_EDGESCENE, "run", *source, "--fps", "30", "--duration", "15"]
        kibibytes = int(_run(sys.executable, "-c", _PEAK_OF_CHILD, *command))
        print(f"{source[0]:52}{kibibytes * 1024 / 1e6:7.0f} MB")


def _run(*command: str | Path) -> bytes:
    # With compiled bytecode, as pip leaves an installation.
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache_folder() / "pyc")}
    environment = os.environ | compiled
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
