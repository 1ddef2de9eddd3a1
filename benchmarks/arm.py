"""Instructions for each frame on emulated Pi processors, and agreement with this machine.

    python -m benchmarks.arm ARM_PYTHON DATA [STEP]

ARM_PYTHON runs an aarch64 Python that has edgescene, as after `make test-arm`, and takes `--cpu`
and `--count`. Labels are compared on one in STEP of the test pictures.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import peer
from benchmarks.pipeline import int8_of
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model
from export.builtin import places
from export.builtin.labels import Labels

_LOOP = """
import sys, cv2, numpy as np
from edgescene.features.session import Session
from edgescene.model import archive, model
from edgescene.sources.live.demo import PHOTOGRAPH
kind, count = sys.argv[1], int(sys.argv[2])
cv2.setNumThreads(1)
frame = cv2.resize(cv2.imread(str(PHOTOGRAPH)), (640, 480))
if kind.endswith(".onnx"):
    network, head = Session(open(kind, "rb").read()), np.ones((39, 1280), np.float32)
    blob = lambda: cv2.dnn.blobFromImage(frame, 1 / 255, (224, 224), (124, 116, 104), swapRB=True)
    step = lambda: (head @ network(blob())[0][0]).argmax()
else:
    ours = model.Model(archive.read_archive(archive.BUILTIN), int8=kind == "int8")
    rgb = frame[..., ::-1].copy()
    step = lambda: ours.classify(rgb)
for _ in range(count):
    step()
"""
_LABELS = """
import json, sys
from edgescene.model import archive, model
ours = model.Model(archive.read_archive(archive.BUILTIN), int8=sys.argv[1] == "int8")
print(json.dumps([ours.classify(each).top(1)[0].label for each in sys.argv[2:]]))
"""


def main(arm_python: str, data: Path, step: int = 1) -> None:
    def emulated(
        cpu: str, script: str, *arguments: object, options: tuple[str, ...] = ()
    ) -> subprocess.CompletedProcess:
        with tempfile.TemporaryDirectory() as elsewhere:  # so that it imports what is installed
            Path(elsewhere, "script.py").write_text(script)
            command = [arm_python, "--cpu", cpu, *options, "script.py", *map(str, arguments)]
            return subprocess.run(
                command, cwd=elsewhere, check=True, capture_output=True, text=True
            )

    def instructions(cpu: str, kind: object, frames: int) -> int:
        said = emulated(cpu, _LOOP, kind, frames, options=("--count",)).stderr
        return max(map(int, re.findall(r"(\d+) instructions", said)))

    test = dict(
        list(Labels(data).labelled(places.pictures(data.absolute(), "test")).items())[::step]
    )
    here = Model(read_archive(BUILTIN), int8=False)
    expected, truth = (
        np.array([here.classify(each).top(1)[0].label for each in test]),
        [*test.values()],
    )
    with tempfile.TemporaryDirectory() as folder:
        kinds = {
            "peer": Path(folder, "float32.onnx"),
            "peer in int8": Path(folder, "int8.onnx"),
            "edgescene in float32": "float32",
            "edgescene in int8": "int8",
        }
        kinds["peer"].write_bytes(stock := peer.stock_graph())
        kinds["peer in int8"].write_bytes(int8_of(stock, data))
        for cpu, compared in (("cortex-a72", "float32"), ("cortex-a76", "int8")):
            for name, kind in kinds.items():
                # Start-up varies by millions of instructions, so it takes ten frames to drown that.
                each = (instructions(cpu, kind, 11) - instructions(cpu, kind, 1)) / 10
                print(f"{cpu}, {name}: {each / 1e6:.1f} million instructions a frame", flush=True)
            labels = json.loads(emulated(cpu, _LABELS, compared, *test).stdout)
            print(
                f"{cpu} in {compared}: the same label on"
                f" {np.mean(expected == labels):.1%} of {len(test)}, and top-1"
                f" {np.mean(np.array(labels) == truth):.1%} against"
                f" {np.mean(expected == truth):.1%} here",
                flush=True,
            )


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).absolute()), Path(sys.argv[2]), *map(int, sys.argv[3:]))
