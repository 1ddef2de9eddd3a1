"""python -m export.builtin --data FOLDER"""

import argparse
import os
from itertools import islice
from pathlib import Path

import torch

from edgescene.model.archive import BUILTIN
from edgescene.sources.images import read_image
from export.builtin import places
from export.builtin.assess import assess
from export.builtin.classifier import write_model
from export.builtin.distil import distil
from export.builtin.everyday import EverydayScenes
from export.builtin.lessons import Lessons
from export.builtin.network_graph import Shipped, network_graphs
from export.builtin.recipe import RECIPE, Recipe

parser = argparse.ArgumentParser(description="Train the built-in model. A stopped run resumes.")
parser.add_argument("--data", type=Path, required=True, help="the layout is in docs/model.md")
parser.add_argument("--recipe", type=Path, default=RECIPE)
parser.add_argument("--work", type=Path, default=Path("work"), help="for targets and checkpoints")
parser.add_argument("--output", type=Path, default=BUILTIN)
parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="cores to use")
arguments = parser.parse_args()

recipe, scenes = Recipe.read(arguments.recipe), EverydayScenes(arguments.data)
pictures = places.pictures(arguments.data, "train")
lessons = Lessons(pictures, recipe, arguments.work / "teacher", arguments.jobs)
student, basis = distil(lessons, recipe, arguments.work)

shipped = Shipped(student, lessons.sample(2000))
# The ranges of the 8-bit graph must also hold rolled, dim and grey pictures.
varied = [each.pictures for each in islice(lessons.epoch(recipe.stages[-1], 0), 3)]
calibration = torch.stack([torch.cat(varied), lessons.sample(250)[:192]], dim=1).flatten(0, 1)
graphs = network_graphs(shipped, calibration, [read_image(each) for each in pictures[::500]])
write_model(
    graphs, (basis / shipped.gain.numpy()).T, scenes, recipe, arguments.output, arguments.jobs
)
assess(arguments.output, scenes, arguments.jobs)
