"""python -m benchmarks --data FOLDER [--only PART...]"""

import argparse
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from benchmarks import commands, kernels
from edgescene.sources.images import read_image
from edgescene.sources.sample import PHOTOGRAPH

PARTS = ["kernels", "commands", "pipeline"]

parser = argparse.ArgumentParser(description="Time edgescene against its alternatives.")
parser.add_argument("--data", type=Path, required=True, help="the layout is in docs/model.md")
parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
arguments = parser.parse_args()

cv2.setNumThreads(1)
threadpool_limits(1)
photograph = read_image(PHOTOGRAPH).planes[0]
frame = cv2.resize(photograph, (640, 480))

if "kernels" in arguments.only:
    for size in ((640, 480), (800, 600), (1920, 1080)):
        kernels.preparation(cv2.resize(photograph, size))
    kernels.affine(frame)
if "commands" in arguments.only:
    commands.start_up()
    commands.memory(arguments.data / "video/dashcam_street.mp4")
if "pipeline" in arguments.only:
    from benchmarks.pipeline import frame_to_label  # only this part needs torch

    frame_to_label(frame, arguments.data)
