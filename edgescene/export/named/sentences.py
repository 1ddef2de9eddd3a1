"""How SigLIP is asked about a name."""

import re
from collections.abc import Sequence

import numpy as np

from edgescene.core.arrays import Features
from edgescene.export.backbones.registry import with_torch
from edgescene.export.named.phrases import CONDITIONS
from edgescene.model.vocabulary import name_key
from edgescene.util import cache

# Places365 puts a qualifier last, as in church/indoor.
_QUALIFIED = re.compile(
    r"(.+)[_/](indoor|outdoor|exterior|public|natural|urban|wild|cultivated|broadleaf|sand|asia)"
)


def sentence_for(name: str) -> str:
    """Return a caption for a picture of what the name says.

    >>> sentence_for("church/indoor"), sentence_for("Loading_dock"), sentence_for("an open gate")
    ('a photo of an indoor church.', 'a photo of a loading dock.', 'a photo of an open gate.')
    """
    qualified = _QUALIFIED.fullmatch(name := name.lower())
    words = re.sub(r"[_/\s]+", " ", qualified.expand(r"\2 \1") if qualified else name)
    if not re.match(r"(an?|the|my|our) ", words):
        words = f"{'an' if words[0] in 'aeiou' else 'a'} {words}"
    return f"a photo of {words}."


def caption_for(label: str) -> str:
    """Return the same for a label that may be a condition.

    >>> caption_for("Night"), caption_for("beach")
    ('a photo taken at night.', 'a photo of a beach.')
    """
    words = {name_key(name): words for name, words in CONDITIONS.items()}.get(name_key(label))
    return f"a photo {words}." if words else sentence_for(label)


def embedded(sentences: Sequence[str]) -> Features:
    """Return SigLIP's embeddings (count, 768). Its text encoder runs only for new sentences."""
    keys = {sentence: cache.key_of("sentence", sentence) for sentence in sentences}
    rows = {sentence: cache.get(key) or b"" for sentence, key in keys.items()}
    if new := [sentence for sentence, row in rows.items() if not row]:
        siglip = with_torch("siglip", "a label that `edgescene info --names` lacks, or SigLIP,")
        for sentence, row in zip(new, siglip.embed_sentences(new), strict=True):
            rows[sentence] = row.tobytes()
            cache.put(keys[sentence], rows[sentence])
    return np.array([np.frombuffer(rows[sentence], np.float32) for sentence in sentences])
