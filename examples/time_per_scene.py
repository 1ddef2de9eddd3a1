"""How long a video spends in each kind of place: python time_per_scene.py drive.mp4"""

import sys
from collections import defaultdict

import edgescene

seconds: dict[str, float] = defaultdict(float)
for segment in edgescene.load().timeline(sys.argv[1]):
    seconds[segment.label] += segment.end - segment.start
for label in sorted(seconds, key=seconds.__getitem__, reverse=True):
    print(f"{seconds[label]:8.1f} s  {label}")
