"""python -m export.builtin --data FOLDER --more FOLDER"""

import argparse
import os
from pathlib import Path

from edgescene.model.archive import BUILTIN
from export.builtin.assess import assess
from export.builtin.distil import distil
from export.builtin.distillation_set import DistillationSet
from export.builtin.model_file import write_model
from export.builtin.recipe import RECIPE, Recipe

parser = argparse.ArgumentParser(description="Train the built-in model. A stopped run resumes.")
parser.add_argument("--data", type=Path, required=True, help="the layout is in docs/model.md")
parser.add_argument("--more", type=Path, required=True, help="the larger sets, as listed there")
parser.add_argument("--recipe", type=Path, default=RECIPE)
parser.add_argument("--work", type=Path, default=Path("work"), help="for targets and checkpoints")
parser.add_argument("--output", type=Path, default=BUILTIN)
parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="cores to use")
arguments = parser.parse_args()

recipe, data, more = Recipe.read(arguments.recipe), arguments.data, arguments.more
count = max(stage.pictures for stage in recipe.stages)
pictures = DistillationSet(count, recipe, data, more, arguments.work, arguments.jobs)
student = distil(pictures, recipe, arguments.work, arguments.jobs)
write_model(student, pictures, recipe, data, more, arguments.output, arguments.jobs)
assess(arguments.output, data, more)
