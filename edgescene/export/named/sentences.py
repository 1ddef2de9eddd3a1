"""How SigLIP is asked about a name."""

import re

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
