"""python -m export.builtin --data FOLDER"""

import argparse
import os
from pathlib import Path

from edgescene.model.archive import BUILTIN
from export.builtin import places
from export.builtin.assess import assess
from export.builtin.classifier import write_model
from export.builtin.distil import distil
from export.builtin.everyday import EverydayScenes
from export.builtin.network_graph import network_graph
from export.builtin.recipe import RECIPE, Recipe

parser = argparse.ArgumentParser(description="Train the built-in model. A stopped run resumes.")
parser.add_argument("--data", type=Path, required=True, help="the layout is in docs/model.md")
parser.add_argument("--recipe", type=Path, default=RECIPE)
parser.add_argument("--work", type=Path, default=Path("work"), help="for targets and checkpoints")
parser.add_argument("--output", type=Path, default=BUILTIN)
parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes for the teacher")
arguments = parser.parse_args()

recipe, scenes = Recipe.read(arguments.recipe), EverydayScenes(arguments.data)
pictures = places.pictures(arguments.data, "train")
student, basis = distil(pictures, recipe, arguments.work, arguments.jobs)
graph = network_graph(student, recipe.size, pictures[::500])
write_model(graph, basis, scenes, recipe, arguments.output)
assess(arguments.output, scenes)
