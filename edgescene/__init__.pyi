from edgescene.api import *  # noqa: F403
from edgescene.evaluate.evaluation import evaluate_recipe as evaluate_recipe
from edgescene.export.recipe import Recipe as Recipe
from edgescene.export.teach import teach as teach
from edgescene.version import __version__ as __version__
