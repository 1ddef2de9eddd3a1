"""Whole commands: how soon they answer, and how much memory they hold."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import interleaved, report
from edgescene.sources.live.demo import PHOTOGRAPH
from edgescene.util.cache import cache_folder

_EDGESCENE = sys.executable, "-m", "edgescene"
# A fresh parent, because a child's peak memory starts from that of the process that forked it.
_COST_OF_CHILD = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    """A command's wall time and peak memory."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost(*arguments: object, cache: Path | None = None) -> Cost:
    """Of an edgescene command. Its cache starts empty, unless one is given."""
    with tempfile.TemporaryDirectory() as empty:
        command = sys.executable, "-c", _COST_OF_CHILD, *_EDGESCENE, *arguments
        seconds, kibibytes = _run(*command, EDGESCENE_CACHE=str(cache or empty)).split()
    return Cost(float(seconds), int(kibibytes) * 1024 / 1e6)


def start_up() -> None:
    """Time classifying one picture against importing the libraries alone."""
    baseline = "import onnxruntime, cv2, typer"
    contenders = {
        baseline: lambda: _run(sys.executable, "-c", baseline),
        "edgescene classify one.jpg": lambda: _run(*_EDGESCENE, "classify", PHOTOGRAPH),
    }
    report("Start-up", interleaved(contenders, 20), baseline)


def memory(video: Path) -> None:
    """Print the live loop's peak memory."""
    print("\nPeak resident memory of the live loop, 15 s at 30 frames a second")
    for source in (["--sample"], ["--source", video]):
        megabytes = cost("run", *source, "--fps", 30, "--duration", 15).megabytes
        print(f"{source[0]:52}{megabytes:7.0f} MB")


def _run(*command: object, **settings: str) -> bytes:
    # With compiled bytecode, as pip leaves an installation.
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache_folder() / "pyc")}
    environment = os.environ | compiled | settings
    return subprocess.check_output([*map(str, command)], env=environment)
