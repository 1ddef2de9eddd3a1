"""Suggesting the right spelling of a mistyped word."""

import difflib
from collections.abc import Iterable


def nearest(word: str, choices: Iterable[str]) -> str:
    """Return the end of a message about a word that is not among the choices.

    >>> nearest("kernal", ["kernel", "seed"])
    "did you mean 'kernel'?"
    """
    choices = list(choices)
    close = difflib.get_close_matches(word.lower(), choices, 1, 0.5)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
