"""Numbers of things, in messages."""


def counted(count: int, noun: str) -> str:
    """Return the number with its noun.

    >>> counted(1, "picture"), counted(2000, "picture")
    ('1 picture', '2,000 pictures')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
