"""React to each change of scene: python watch_source.py [URL, file or device]"""

import sys

import edgescene

for event in edgescene.events(edgescene.load(), *sys.argv[1:2]):
    print(f"{event.time:%X}  {event.previous} -> {event.label}")
