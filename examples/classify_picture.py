"""The five most likely scenes of a picture: python classify_picture.py photo.jpg"""

import sys

import edgescene

model = edgescene.load()
for label, confidence in model.classify(sys.argv[1]).top(5):
    print(f"{label:20}{confidence:.0%}")
