"""Labels by name for SigLIP itself: a picture's embedding is compared with those of sentences."""

from collections.abc import Sequence

import numpy as np

from edgescene.export.named.graphs import group_odds_graph, restricted
from edgescene.export.named.phrases import NO_PLACE
from edgescene.export.named.read_out import Directions, builtin_read_out
from edgescene.export.named.sentences import caption_for, embedded, sentence_for
from edgescene.export.svm.world import builtin_world
from edgescene.model.vocabulary import PLACES, Names, name_key

WIDTH = 768
# All were chosen on tuning photographs.
_TEMPERATURE = 1.3
_PRIOR_REMOVED = 0.5  # of a sentence's mean score over many pictures; some would win far too often
# The odds, against all of Places365 and NO_PLACE, below which a frame is `unknown`. For a list of
# names, those that were chosen for the built-in network suit SigLIP too.
_LEAST_ODDS_OF_ALL_BUILTIN = 0.3


def zero_shot_graph(
    labels: Sequence[str], grouped: Sequence[str], names: Names, unknown: bool
) -> bytes:
    """Return a classifier for SigLIP's features, followed by the built-in network's.

    Each of the labels that are `grouped` is a built-in one, and sums its Places365 categories.
    """
    groups = {name_key(label): group for label, group in names.groups.items()}
    apart = {name_key(label) for label in labels if label not in grouped}
    asked = []
    for label in labels:
        group = groups[name_key(label)] if label in grouped else []
        # A category that is listed as a label of its own leaves its group.
        own = [sentence_for(each) for each in group if name_key(each) not in apart]
        asked.append(own or [caption_for(label)])

    rivals = [*dict.fromkeys([*map(sentence_for, [*names.settings][:PLACES]), *NO_PLACE])]
    sentences = [*dict.fromkeys([*rivals, *(each for own in asked for each in own)])]
    members = np.array([[each in own for own in asked] for each in sentences], np.float32)
    width = WIDTH + len(builtin_world().mean)
    weights = embedded(sentences) / np.float32(_TEMPERATURE)
    intercepts = -_PRIOR_REMOVED * weights @ builtin_read_out().picture_mean
    graph = group_odds_graph(Directions(weights, intercepts), len(rivals), members, width)
    least = _LEAST_ODDS_OF_ALL_BUILTIN if len(grouped) == len(groups) else names.least_odds(labels)
    return restricted(graph, range(len(labels)), least if unknown else 0.0)
