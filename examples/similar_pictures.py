"""The pictures most like the first: python similar_pictures.py photo.jpg album/*.jpg"""

import sys

import edgescene

model = edgescene.load()
query = model.embed(sys.argv[1])
similarity = {path: float(model.embed(path) @ query) for path in sys.argv[2:]}
for path in sorted(similarity, key=similarity.__getitem__, reverse=True)[:5]:
    print(f"{similarity[path]:.2f}  {path}")
