"""The names that ship with the built-in model, as directions among its features."""

import numpy as np
from sklearn.linear_model import Ridge

from edgescene.core.arrays import Features
from edgescene.export.named.graphs import odds_graph
from edgescene.export.named.read_out import PRIOR_OF_A_CONDITION, PRIOR_OF_A_PLACE, ReadOut
from edgescene.model.vocabulary import PLACES, Names, Vocabulary, name_key
from export.builtin.labels import Labels
from export.builtin.names import Name

_RIDGE = 100.0
_DIMENSIONS = 192
# Faint directions tell more than their variance suggests. Both were chosen on tuning photographs.
_WHITENING, _VARIANCE_FLOOR = 0.25, 0.3


def fit_read_out(
    embeddings: Features, siglip: Features, names: list[Name], sentences: Features
) -> ReadOut:
    """Take the student's and SigLIP's embeddings of the same pictures, and those of the names."""
    ridge = Ridge(_RIDGE).fit(embeddings, siglip)
    variances, axes = np.linalg.eigh(np.cov(embeddings.T))
    gains = (variances / variances.mean() + _VARIANCE_FLOOR) ** -_WHITENING
    deviations, axes = np.sqrt(variances[-_DIMENSIONS:]), axes[:, -_DIMENSIONS:]
    text_axes = ridge.coef_ @ axes * deviations * gains[-_DIMENSIONS:]
    parts = embeddings.mean(0), axes / deviations, sentences.mean(0), text_axes, siglip.mean(0)
    # As they will be stored, so that a phrase gets the same direction later.
    stored = [part.astype(np.float16).astype(np.float32) for part in parts]
    read_out = ReadOut._make([*stored, np.empty(0), np.empty(0)])
    priors = [PRIOR_OF_A_CONDITION if each.is_condition else PRIOR_OF_A_PLACE for each in names]
    weights, intercepts = read_out.directions(sentences, np.array(priors, np.float32))
    return read_out._replace(weights=weights, intercepts=intercepts.astype(np.float16))


def vocabulary_of(read_out: ReadOut, names: list[Name], labels: Labels, width: int) -> Vocabulary:
    places = {name_key(each.name): each.name for each in names[:PLACES]}
    groups: dict[str, list[str]] = {label: [] for label in labels.names}
    for category in labels.categories:
        if (label := labels.label_of(category)) in groups and name_key(category) in places:
            groups[label].append(places[name_key(category)])
    listing = Names(
        {each.name: each.setting for each in names},
        [each.name for each in names if each.is_condition],
        groups,
    )
    return Vocabulary(listing, odds_graph(read_out, read_out.shipped, width))
