"""React to each change of scene: python watch_source.py [URL, file or device]"""

import sys

import edgescene
from edgescene.device.loop import watch
from edgescene.sources import live

pace = live.Pace(fps=5)
frames = live.source(sys.argv[1], pace) if len(sys.argv) > 1 else live.camera(pace)
for reading in watch(edgescene.load(), frames):
    if reading.changed:
        print(f"{reading.time:%X}  {reading.previous} -> {reading.label}")
