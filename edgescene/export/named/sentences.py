"""How SigLIP is asked about a name."""

import re
from collections.abc import Sequence

import numpy as np

from edgescene.core.arrays import Features
from edgescene.export.backbones.registry import with_torch
from edgescene.util import cache

# Pictures that show no place.
NO_PLACE = (
    "a close-up photo of an object.",
    "a product photo.",
    "a close-up photo of a machine.",
    "a close-up photo of furniture.",
    "a close-up photo of an animal.",
    "a photo of a dog.",
    "a photo of a cat.",
    "a photo of a bird.",
    "a photo of an insect.",
    "a photo of a wild animal.",
    "a close-up photo of a flower.",
    "a close-up photo of leaves.",
    "a close-up photo of food.",
    "a close-up photo of a face.",
    "a selfie.",
    "a portrait of a person.",
    "a close-up photo of a hand.",
    "a close-up photo of clothing.",
    "a photo of a blank wall.",
    "a photo of a floor.",
    "a photo of a ceiling.",
    "a close-up photo of a texture.",
    "a close-up photo of a door handle.",
    "a photo of a document.",
    "a page of text.",
    "a screenshot.",
    "a close-up photo of a sign.",
    "a drawing.",
    "a blurry picture.",
    "abstract motion blur.",
)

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


def embedded(sentences: Sequence[str]) -> Features:
    """Return SigLIP's embeddings (count, 768). Its text encoder runs only for new sentences."""
    keys = {sentence: cache.key_of("sentence", sentence) for sentence in sentences}
    rows = {sentence: cache.get(key) or b"" for sentence, key in keys.items()}
    if new := [sentence for sentence, row in rows.items() if not row]:
        for sentence, row in zip(new, with_torch("siglip").embed_sentences(new), strict=True):
            rows[sentence] = row.tobytes()
            cache.put(keys[sentence], rows[sentence])
    return np.array([np.frombuffer(rows[sentence], np.float32) for sentence in sentences])
